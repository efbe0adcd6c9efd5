/* Races, with plain threads so that TSan sees their order. The arguments build on library.cpp. */
#include <pthread.h>
#include <sys/wait.h>

#include "cases.h"
#include "library.h"

enum {
	THREADS = 6,
	ROUNDS = 20,
	LARGE = 1 << 15
};

#pragma omp declare target
int constructions;

struct Slow {
	int value;

	Slow()
	{
		usleep(2000);
		value = 42;
		constructions++;
	}
};
Slow slow;
#pragma omp end declare target

static pthread_barrier_t barrier;
static void (*thread_body)(int thread);

static void meet()
{
	pthread_barrier_wait(&barrier);
}

static void *start_thread(void *number)
{
	meet();
	thread_body((int)(long)number);
	return nullptr;
}

static void in_threads(void (*body)(int thread))
{
	pthread_t threads[THREADS];

	thread_body = body;
	pthread_barrier_init(&barrier, nullptr, THREADS);
	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], nullptr, start_thread, (void *)i);
	for (const pthread_t thread : threads)
		pthread_join(thread, nullptr);
}

static void expect_constructed_once(int device)
{
	int seen = 0;

#pragma omp target map(from : seen) device(device)
	seen = slow.value + constructions;
	EXPECT_EQUAL(seen, 43);
}

CASE(first_use_of_two_devices)
{
	in_threads([](int thread) {
		expect_constructed_once(thread % 2);
		expect_constructed_once(1 - thread % 2);
	});
}

CASE(first_use_is_a_routine_or_a_launch)
{
	in_threads([](int thread) {
		if (thread % 2)
			EXPECT(present(&slow));
		expect_constructed_once(0);
	});
}

static struct {
	int marks[THREADS];
	int filler[LARGE];
} data;

/* Marks the thread's own cell, and checks the end of the data, which a copy reaches last. */
static void mark_and_check(int thread, int round)
{
	int seen = 0;

#pragma omp target map(data) map(from : seen)
	{
		data.marks[thread] = round;
		seen = data.filler[LARGE - 1];
	}
	EXPECT_EQUAL(seen, round);
}

CASE(no_thread_sees_half_a_copy)
{
	in_threads([](int thread) {
		for (int round = 1; round <= ROUNDS; round++) {
			if (thread == 0)
				data.filler[LARGE - 1] = round;
			meet();
			mark_and_check(thread, round);
			mark_and_check(thread, round);
			meet();
			EXPECT(data.marks[thread] == round && !present(&data));
			meet();
		}
	});
}

static struct {
	int *items;
} holder;

CASE(no_thread_sees_an_unattached_pointer)
{
	holder.items = data.marks;
	in_threads([](int thread) {
		const long host = (long)holder.items;

		for (int round = 0; round < 10 * ROUNDS; round++) {
#pragma omp target map(to : holder) map(holder.items [0:THREADS])
			holder.items[thread] += (long)holder.items != host;
		}
	});
	for (const int mark : data.marks)
		EXPECT_EQUAL(mark, 10 * ROUNDS);
	EXPECT(!present(&holder) && !present(data.marks));
}

static void use_own_memory(int device)
{
	int x = 1, y = 1;
	void *block = omp_target_alloc(sizeof(y), device);

	EXPECT(!omp_target_associate_ptr(&y, block, sizeof(y), 0, device));
#pragma omp target map(x) map(always, tofrom : y) device(device)
	y += ++x;
	EXPECT(x == 2 && y == 3 && !omp_target_disassociate_ptr(&y, device));
	omp_target_free(block, device);
}

CASE(threads_use_their_own_memory)
{
	in_threads([](int thread) {
		for (int round = 0; round < 5 * ROUNDS; round++)
			use_own_memory(round % 2);
	});
}

static void open_close_or_launch(int thread)
{
	for (int round = 0; round < ROUNDS / 4; round++) {
		if (thread >= 4) {
			expect_constructed_once(round % 4);
			continue;
		}

		const struct library library = open_library(case_arguments[thread % 2]);

		EXPECT(library.next_value(round % 2) >= 6);
		dlclose(library.handle);
	}
}

CASE(libraries_open_and_close_during_launches)
{
	in_threads(open_close_or_launch);
}

CASE(libraries_offload_under_the_loaders_lock)
{
	setenv("LIBRARY_OFFLOADS_ITSELF", "1", 1);
	in_threads(open_close_or_launch);
}

static void fork_and_offload()
{
	const pid_t child = fork();
	int status = -1;

	if (!child) {
		use_own_memory(0);
		_exit(0);
	}
	EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

CASE(fork_while_threads_map)
{
	use_own_memory(0);
	in_threads([](int thread) {
		/* libomp cannot fork while a thread is making its first call. */
		use_own_memory(0);
		meet();
		for (int round = 0; round < (thread ? 10 * ROUNDS : 3); round++)
			thread ? use_own_memory(0) : fork_and_offload();
		meet();
	});
}

/* Clang 15 and 16 take stack at each launch and keep it until the function returns. */
__attribute__((noinline)) static void launch_once()
{
#pragma omp target map(to : data.marks) device(0)
	;
}

static void *launch_for_ever(void *)
{
	use_own_memory(0);
	meet();
	for (;;)
		launch_once();
}

CASE(process_exits_while_a_thread_launches)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, nullptr, 2);
	pthread_create(&thread, nullptr, launch_for_ever, nullptr);
	pthread_detach(thread);
	meet();
}
