/* Chunk sizes and long argument lists, against a libomp whose threads run one after the other. */
#include <stdbool.h>
#include <string.h>

#include "src/flang/device_library.h"
#include "src/flang/run_teams.h"
#include "tests/harness/random.h"
#include "tests/harness/unit.h"

#define MOST_TRIPS 200

static int thread_number;

#define RETURNS(name, value) \
	int name(void) \
	{ \
		return value; \
	}

RETURNS(omp_get_level, 0)
RETURNS(omp_get_max_teams, 0)
RETURNS(omp_get_max_threads, 1)
RETURNS(omp_get_teams_thread_limit, 0)
RETURNS(omp_get_thread_num, thread_number)
RETURNS(omp_get_num_teams_, 1)
RETURNS(omp_get_team_num_, 0)
RETURNS(omp_get_thread_limit_, 1)

#define DOES_NOTHING(name) \
	void name(const struct ident *location, int32_t thread) \
	{ \
		(void)location; \
		(void)thread; \
	}

DOES_NOTHING(__kmpc_barrier)
DOES_NOTHING(__kmpc_serialized_parallel)
DOES_NOTHING(__kmpc_end_serialized_parallel)

int32_t __kmpc_global_thread_num(const struct ident *location)
{
	(void)location;
	return 0;
}

void __kmpc_push_num_threads(const struct ident *location, int32_t thread, int32_t count)
{
	(void)location;
	(void)thread;
	(void)count;
}

void __kmpc_fork_call(const struct ident *location, int32_t count, microtask *task, ...)
{
	int32_t thread = 0;
	va_list arguments;

	(void)location;
	assert_int_equal(count, 1);
	va_start(arguments, task);
	task(&thread, &thread, va_arg(arguments, void *));
	va_end(arguments);
}

struct loop {
	uint64_t trips, threads, team_chunk, thread_chunk;
	struct {
		int runs, team, thread;
	} iterations[MOST_TRIPS];
};

static void note_iteration(uint64_t index, void *argument)
{
	struct loop *loop = argument;

	assert_true(index < loop->trips);
	loop->iterations[index].runs++;
	loop->iterations[index].team = omp_get_team_num();
	loop->iterations[index].thread = thread_number;
}

static void run_loop(void *context)
{
	struct loop *loop = context;

	for (thread_number = 0; thread_number < (int)loop->threads; thread_number++)
		__kmpc_distribute_for_static_loop_8u(NULL, note_iteration, loop, loop->trips,
						     loop->threads, loop->team_chunk,
						     loop->thread_chunk);
}

run_teams_function offtrace_flang_run_teams;

static void assert_dealt_in_turn(const struct loop *loop, uint64_t teams)
{
	for (uint64_t i = 0; i < loop->trips; i++) {
		assert_int_equal(loop->iterations[i].runs, 1);
		if (loop->team_chunk)
			assert_int_equal(loop->iterations[i].team, i / loop->team_chunk % teams);
		else if (i)
			assert_true(loop->iterations[i].team >= loop->iterations[i - 1].team);
		if (loop->team_chunk && loop->thread_chunk)
			assert_int_equal(loop->iterations[i].thread,
					 i % loop->team_chunk / loop->thread_chunk % loop->threads);
	}
}

static uint64_t random_chunk(void)
{
	static const uint64_t chunks[] = {0, 0, 1, 2, 7, 64, UINT64_MAX / 2, UINT64_MAX};

	return chunks[random_below(sizeof(chunks) / sizeof(*chunks))];
}

TEST(each_iteration_runs_once_where_its_schedule_says)
{
	for (int round = 0; round < 3000; round++) {
		const uint32_t teams = 1 + (uint32_t)random_below(9);
		struct loop loop = {.trips = random_below(MOST_TRIPS + 1),
				    .threads = 1 + random_below(9),
				    .team_chunk = random_chunk(),
				    .thread_chunk = random_chunk()};

		offtrace_flang_run_teams(teams, 0, run_loop, &loop);
		assert_dealt_in_turn(&loop, teams);
	}
}

static void fail_if_run(int32_t index, void *argument)
{
	(void)argument;
	fail_msg("iteration %d ran", index);
}

TEST(a_negative_count_runs_nothing)
{
	__kmpc_distribute_static_loop_4(NULL, fail_if_run, NULL, -3, 0);
}

static intptr_t argument_count, calls;

static void check_arguments(int32_t *thread, int32_t *bound_thread, ...)
{
	va_list arguments;

	assert_int_equal(*thread, 0);
	assert_int_equal((uintptr_t)__builtin_frame_address(0) % 16, 0);
	va_start(arguments, bound_thread);
	for (intptr_t i = 0; i < argument_count; i++)
		assert_int_equal(va_arg(arguments, intptr_t), 1000 + i);
	va_end(arguments);
	calls++;
}

TEST(a_parallel_region_gets_any_number_of_arguments)
{
	void *arguments[100];

	for (intptr_t i = 0; i < 100; i++)
		arguments[i] = (void *)(1000 + i);
	for (argument_count = 0; argument_count <= 100; argument_count++)
		__kmpc_parallel_60(NULL, 0, true, 0, 0, (void (*)(void))check_arguments, NULL,
				   arguments, argument_count, false);
	assert_int_equal(calls, 101);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_iteration_runs_once_where_its_schedule_says),
		cmocka_unit_test(a_negative_count_runs_nothing),
		cmocka_unit_test(a_parallel_region_gets_any_number_of_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
