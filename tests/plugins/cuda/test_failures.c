/* Makes each driver call of a whole life of the plugin fail in turn. */
#include <string.h>

#include "fixture.h"
#include "plugins/cuda/driver.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CALL_NAME(name, suffix) #name,

static const char *const calls[] = {DRIVER_CALLS(CALL_NAME)};
/* After these the plugin can go on another way. */
static const char *const dispensable[] = {"cuCtxEnablePeerAccess", "cuCtxGetId",
					  "cuDeviceCanAccessPeer", "cuMemAllocHost"};

struct life {
	struct offtrace_device *devices[2];
	struct offtrace_module *module;
	struct offtrace_queue *queue;
	void *blocks[2];
	uint64_t result;
};

static bool is_among(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(names[i], name) == 0)
			return true;
	return false;
}

static bool open_devices(struct life *life)
{
	for (uint32_t i = 0; i < 2; i++)
		if (!(life->devices[i] = fixture_open(i)) ||
		    !plugin->ops->allocate(life->devices[i], OFFTRACE_MEMORY_DEVICE, 16,
					   &life->blocks[i], &last_error))
			return false;
	return plugin->rate_image(0, fixture_image(), &last_error);
}

static bool start_image(struct life *life)
{
	const struct offtrace_indirect indirect = {1, 2};

	return plugin->create_module(life->devices[0], fixture_image(), &life->module,
				     &last_error) &&
	       plugin->load_image(life->module, &last_error) &&
	       plugin->start_image(life->module, &indirect, 1, &last_error) &&
	       plugin->run_constructors(life->module, &last_error);
}

static bool run_kernels(const struct life *life)
{
	static const struct offtrace_symbol symbols[] = {{.name = "reducing"},
							 {.name = "reducing_much"}};
	struct offtrace_launch launch = {.shared_bytes = 100000};

	for (size_t i = 0; i < COUNT(symbols); i++)
		if (!plugin->find_kernel(life->module, &symbols[i], &launch.kernel, &last_error) ||
		    !fixture_launch(life->devices[0], life->queue, launch))
			return false;
	return true;
}

/* The image's `answer` goes to another block, to the other GPU and to the host. */
static bool run_construct(struct life *life)
{
	const struct offtrace_device_ops *ops = plugin->ops;
	struct offtrace_device *device = life->devices[0];
	const struct offtrace_timing *timings;
	void *answer;
	size_t size;

	return plugin->find_global(life->module, &(struct offtrace_symbol){.name = "answer"},
				   &answer, &size, &last_error) &&
	       ops->acquire_queue(device, true, &life->queue, &last_error) && run_kernels(life) &&
	       ops->copy_between(device, life->queue, device, life->blocks[0], answer, size,
				 &last_error) &&
	       ops->copy_between(device, life->queue, life->devices[1], life->blocks[1],
				 life->blocks[0], size, &last_error) &&
	       ops->wait(device, life->queue, &timings, &size, &last_error) &&
	       ops->copy_from_device(life->devices[1], NULL, &life->result, life->blocks[1],
				     sizeof(life->result), &last_error);
}

static bool use_host_memory(struct offtrace_device *device)
{
	static char locked[4096];
	static size_t used;
	void *block;

	for (int kind = OFFTRACE_MEMORY_HOST; kind <= OFFTRACE_MEMORY_SHARED; kind++)
		if (!plugin->ops->allocate(device, kind, 8, &block, &last_error) ||
		    !plugin->ops->release(device, kind, block, &last_error))
			return false;
	block = &locked[used++];
	return plugin->lock_memory(device, block, 1, &last_error) &&
	       plugin->unlock_memory(device, block, &last_error);
}

static bool live(void)
{
	struct life life = {0};
	struct offtrace_error later_error;
	bool has_lived = open_devices(&life) && start_image(&life) && run_construct(&life) &&
			 use_host_memory(life.devices[0]);

	if (has_lived)
		assert_int_equal(life.result, 42);
	if (life.queue)
		plugin->ops->release_queue(life.devices[0], life.queue);
	return (!life.module ||
		plugin->unload_image(life.module, has_lived ? &last_error : &later_error)) &&
	       has_lived;
}

static void expect_outcome(bool has_lived, const char *call)
{
	if (has_lived) {
		assert_true(is_among(dispensable, COUNT(dispensable), call));
	} else {
		assert_string_equal(last_error.call, call);
		assert_non_null(strstr(last_error.message, "CUDA_ERROR_UNKNOWN in cu"));
		assert_false(last_error.out_of_memory || last_error.shut_down);
	}
}

/* Returns how many times a life makes the call. */
static unsigned fail_each(const char *call)
{
	for (unsigned nth = 1;; nth++) {
		bool has_lived;

		fake_fail(call, nth, CUDA_ERROR_UNKNOWN);
		has_lived = live();
		if (!fake_fail(NULL, 0, CUDA_SUCCESS)) {
			assert_true(has_lived);
			return nth - 1;
		}
		expect_outcome(has_lived, call);
	}
}

static void every_failure_is_reported_or_overcome(void **state)
{
	/* The tests below see to these. */
	static const char *const others[] = {"cuGetErrorName", "cuGetErrorString",
					     "cuPointerGetAttributes", "cuCtxSynchronize"};

	(void)state;
	for (size_t i = 0; i < COUNT(calls); i++)
		if (!is_among(others, COUNT(others), calls[i]) && fail_each(calls[i]) == 0)
			fail_msg("%s is never called", calls[i]);
}

static void expect_allocation_to_fail(const struct bench *bench, size_t size, const char *message)
{
	void *block;

	assert_false(plugin->ops->allocate(bench->device, OFFTRACE_MEMORY_DEVICE, size, &block,
					   &last_error));
	assert_string_equal(last_error.message, message);
}

static void error_without_words_gives_its_number(void **state)
{
	fake_fail("cuGetErrorName", 1, CUDA_ERROR_INVALID_VALUE);
	expect_allocation_to_fail(*state, SIZE_MAX, "CUDA error 2 in cuMemAlloc");
	fake_fail("cuGetErrorString", 1, CUDA_ERROR_INVALID_VALUE);
	expect_allocation_to_fail(*state, SIZE_MAX, "CUDA error 2 in cuMemAlloc");
	assert_true(last_error.out_of_memory);
}

static void error_with_a_usual_cause_gives_the_next_step(void **state)
{
	const struct bench *bench = *state;

	fake_fail("cuMemAlloc", 1, CUDA_ERROR_CONTEXT_IS_DESTROYED);
	expect_allocation_to_fail(
		bench, 1,
		"CUDA error 709 in cuMemAlloc; call cudaDeviceReset only after the last construct");
	fake_fail("cuModuleLoadData", 1, CUDA_ERROR_INVALID_IMAGE);
	assert_false(plugin->load_image(bench->module, &last_error));
	assert_non_null(strstr(last_error.message, "toolkit no newer than the driver"));
}

static void shutdown_is_told_apart(void **state)
{
	fake_fail(NULL, 1, CUDA_ERROR_DEINITIALIZED);
	expect_allocation_to_fail(
		*state, 1,
		"CUDA_ERROR_DEINITIALIZED in cuCtxSetCurrent: the driver has shut down; "
		"its exit handler bypassed __cxa_atexit and was not postponed: offload before main returns");
	assert_true(last_error.shut_down);
}

static void memory_in_doubt_is_not_accessible(void **state)
{
	const struct bench *bench = *state;

	assert_true(plugin->is_accessible(bench->device, bench->block, 1));
	fake_fail("cuPointerGetAttributes", 1, CUDA_ERROR_UNKNOWN);
	assert_false(plugin->is_accessible(bench->device, bench->block, 1));
}

static void failed_wait_for_the_device_is_reported(void **state)
{
	const struct bench *bench = *state;

	fake_fail("cuCtxSynchronize", 1, CUDA_ERROR_UNKNOWN);
	assert_false(plugin->synchronise(bench->device, &last_error));
	assert_string_equal(last_error.call, "cuCtxSynchronize");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_failure_is_reported_or_overcome),
		BENCH_TEST(error_without_words_gives_its_number),
		BENCH_TEST(error_with_a_usual_cause_gives_the_next_step),
		BENCH_TEST(shutdown_is_told_apart),
		BENCH_TEST(memory_in_doubt_is_not_accessible),
		BENCH_TEST(failed_wait_for_the_device_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
