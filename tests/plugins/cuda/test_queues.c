/* Queues: their order, their timings and the memory that they keep. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

static const struct offtrace_timing *timings;

static size_t wait_for(const struct bench *bench)
{
	size_t count;

	assert_true(plugin->ops->wait(bench->device, bench->queue, &timings, &count, &last_error));
	return count;
}

static void upload(const struct bench *bench, size_t offset, const void *from, size_t size)
{
	assert_true(plugin->ops->copy_to_device(bench->device, bench->queue,
						(char *)bench->block + offset, from, size,
						&last_error));
}

static void download(const struct bench *bench, void *to, size_t offset, size_t size)
{
	assert_true(plugin->ops->copy_from_device(
		bench->device, bench->queue, to, (char *)bench->block + offset, size, &last_error));
}

static bool launch(const struct bench *bench, const char *name, uint32_t shared_bytes)
{
	return fixture_launch(
		bench->device, bench->queue,
		(struct offtrace_launch){.kernel = fixture_kernel(bench->module, name),
					 .shared_bytes = shared_bytes});
}

/* Some copies are staged and some are not, and none may overtake another. */
static void random_copies_keep_their_order(void **state)
{
	enum {
		SIZE = 100000
	};
	static unsigned char host[SIZE];
	static unsigned char model_host[SIZE];
	static unsigned char model_device[SIZE];
	unsigned seed = 1;

	for (size_t i = 0; i < SIZE; i++)
		host[i] = model_host[i] = model_device[i] = rand_r(&seed);
	upload(*state, 0, host, SIZE);
	for (int i = 1; i <= 4000; i++) {
		size_t size = 1 + rand_r(&seed) % (i % 40 ? 100 : SIZE / 2);
		size_t on_host = rand_r(&seed) % (SIZE - size);
		size_t on_device = rand_r(&seed) % (SIZE - size);

		if (rand_r(&seed) % 4) {
			download(*state, host + on_host, on_device, size);
			memcpy(model_host + on_host, model_device + on_device, size);
		} else {
			upload(*state, on_device, host + on_host, size);
			memcpy(model_device + on_device, model_host + on_host, size);
		}
		if (i % 200 == 0) {
			wait_for(*state);
			assert_memory_equal(host, model_host, SIZE);
		}
	}
}

static void timings_leave_out_the_setup_of_a_reduction(void **state)
{
	char bytes[300] = {0};

	upload(*state, 0, bytes, 300);
	assert_true(launch(*state, "reducing", 0));
	download(*state, bytes, 0, 8);
	assert_int_equal(wait_for(*state), 3);
	assert_true(!timings[0].is_launch && timings[1].is_launch && !timings[2].is_launch);
	assert_int_equal(timings[0].start, 0);
	assert_int_equal(timings[0].duration, FAKE_COPY_TIME + 300);
	assert_int_equal(timings[1].start, 2 * FAKE_COPY_TIME + 300 + 16);
	assert_int_equal(timings[1].duration, FAKE_KERNEL_TIME);
	assert_int_equal(timings[2].duration, FAKE_COPY_TIME + 8);
	assert_int_equal(wait_for(*state), 0);
}

static void more_operations_than_events_are_timed(void **state)
{
	static const char bytes[1000];
	uint64_t start = 0;

	for (size_t i = 0; i < sizeof(bytes); i++)
		upload(*state, 0, bytes, i + 1);
	assert_int_equal(wait_for(*state), sizeof(bytes));
	for (size_t i = 0; i < sizeof(bytes); i++) {
		assert_int_equal(timings[i].start, start);
		assert_int_equal(timings[i].duration, FAKE_COPY_TIME + i + 1);
		start += timings[i].duration;
	}
}

static void only_a_small_reduction_buffer_is_kept(void **state)
{
	size_t before = fake_memory_in_use(0);

	assert_true(launch(*state, "reducing", 0));
	assert_true(launch(*state, "reducing", 0));
	wait_for(*state);
	assert_in_range(fake_memory_in_use(0) - before, 8192, 9000);
	assert_true(launch(*state, "reducing", 0));
	assert_true(launch(*state, "reducing_much", 0));
	wait_for(*state);
	assert_int_equal(fake_memory_in_use(0), before);
}

static void clang_23_gets_a_reduction_slot_for_each_team(void **state)
{
	const struct bench *bench = *state;
	const struct offtrace_launch wide = {.kernel =
						     fixture_kernel(bench->module, "reducing_last"),
					     .teams = {5000},
					     .has_last_environment = true};
	const size_t before = fake_memory_in_use(0);

	assert_true(fixture_launch(bench->device, bench->queue, wide));
	assert_true(fixture_launch(bench->device, bench->queue, wide));
	wait_for(bench);
	assert_in_range(fake_memory_in_use(0) - before, 40000, 41000);
}

static void launch_can_be_tried_again_when_out_of_memory(void **state)
{
	fake_fail("cuMemAlloc", 1, CUDA_ERROR_OUT_OF_MEMORY);
	assert_false(launch(*state, "reducing", 0));
	assert_true(last_error.out_of_memory);
	assert_true(launch(*state, "reducing", 0));
	assert_int_equal(wait_for(*state), 1);
}

static void shared_memory_is_raised_to_the_limit_of_the_gpu(void **state)
{
	assert_true(launch(*state, "spmd", 200000));
	assert_false(launch(*state, "spmd", 300000));
	assert_non_null(strstr(last_error.message, "cannot have 300000 bytes of dynamic shared"));
	wait_for(*state);
}

static void failed_copy_leaves_the_host_alone(void **state)
{
	const struct bench *bench = *state;
	int value = 7;

	fake_fail("cuMemcpyDtoHAsync", 1, CUDA_ERROR_UNKNOWN);
	assert_false(plugin->ops->copy_from_device(bench->device, bench->queue, &value,
						   bench->block, sizeof(value), &last_error));
	assert_int_equal(wait_for(bench), 0);
	assert_int_equal(value, 7);
}

static void only_memory_known_to_the_driver_is_accessible(void **state)
{
	const struct bench *bench = *state;
	char bytes[64] = {0};

	assert_false(plugin->is_accessible(bench->device, bytes, 1));
	assert_true(plugin->lock_memory(bench->device, bytes, 32, &last_error));
	assert_true(plugin->is_accessible(bench->device, bytes + 8, 24));
	assert_false(plugin->is_accessible(bench->device, bytes + 8, 25));
	assert_true(plugin->unlock_memory(bench->device, bytes, &last_error));
}

struct worker {
	pthread_t thread;
	struct offtrace_device *device;
	struct offtrace_kernel *kernel;
	int *slot;
	int rounds;
};

static void *work(void *data)
{
	struct worker *worker = data;
	struct offtrace_error error;
	uint64_t arguments[2] = {0};

	for (int round = 1; round <= 200; round++) {
		struct offtrace_launch launch = {worker->kernel, arguments, 2, true,
						 .shared_bytes = round * 1000};

		plugin->plan_launch(worker->device, &launch);
		if (!plugin->ops->copy_to_device(worker->device, NULL, worker->slot, &round,
						 sizeof(round), &error) ||
		    !plugin->ops->launch(worker->device, NULL, &launch, &error) ||
		    !plugin->ops->copy_from_device(worker->device, NULL, &worker->rounds,
						   worker->slot, sizeof(round), &error))
			break;
	}
	return NULL;
}

static void threads_share_the_pool(void **state)
{
	const struct bench *bench = *state;
	struct offtrace_kernel *kernel = fixture_kernel(bench->module, "reducing");
	struct worker workers[4];

	for (int i = 0; i < 4; i++) {
		workers[i] =
			(struct worker){.device = bench->device, kernel, (int *)bench->block + i};
		assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	}
	for (int i = 0; i < 4; i++) {
		pthread_join(workers[i].thread, NULL);
		assert_int_equal(workers[i].rounds, 200);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(random_copies_keep_their_order),
		BENCH_TEST(timings_leave_out_the_setup_of_a_reduction),
		BENCH_TEST(more_operations_than_events_are_timed),
		BENCH_TEST(clang_23_gets_a_reduction_slot_for_each_team),
		BENCH_TEST(only_a_small_reduction_buffer_is_kept),
		BENCH_TEST(launch_can_be_tried_again_when_out_of_memory),
		BENCH_TEST(shared_memory_is_raised_to_the_limit_of_the_gpu),
		BENCH_TEST(failed_copy_leaves_the_host_alone),
		BENCH_TEST(only_memory_known_to_the_driver_is_accessible),
		BENCH_TEST(threads_share_the_pool),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
