#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

const struct offtrace_plugin *const plugin = &offtrace_plugin;
struct offtrace_error last_error;

__attribute__((constructor)) static void describe_gpus(void)
{
	setenv("FAKE_CUDA_GPUS", "90,90", true);
}

const struct offtrace_image *fixture_image(void)
{
	static uint64_t bytes[8192];
	static struct offtrace_image image = {bytes, 0};
	FILE *file = fopen(FIXTURE_IMAGE, "rb");

	assert_non_null(file);
	image.size = fread(bytes, 1, sizeof(bytes), file);
	assert_true(feof(file));
	fclose(file);
	return &image;
}

struct offtrace_device *fixture_open(uint32_t index)
{
	/* Devices are never closed, and a leak checker should not take them for lost. */
	static struct offtrace_device *opened[4096];
	static size_t count;
	const struct offtrace_settings settings = {.stack_size = 4096,
						   .reuse_blocks_for_high_trips = true};
	struct offtrace_device_info info;

	assert_in_range(count, 0, 4095);
	if (plugin->count_devices(&last_error) != 2 ||
	    !plugin->describe_device(index, &info, &last_error) ||
	    !plugin->open_device(index, &settings, &opened[count], &last_error))
		return NULL;
	return opened[count++];
}

struct offtrace_kernel *fixture_kernel(struct offtrace_module *module, const char *name)
{
	struct offtrace_kernel *kernel = NULL;

	assert_true(plugin->find_kernel(module, &(struct offtrace_symbol){.name = name}, &kernel,
					&last_error));
	return kernel;
}

bool fixture_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		    struct offtrace_launch launch)
{
	uint64_t arguments[2] = {0};

	launch.arguments = arguments;
	launch.argument_count = 2;
	launch.has_environment = !launch.has_last_environment;
	plugin->plan_launch(device, &launch);
	return plugin->ops->launch(device, queue, &launch, &last_error);
}

int bench_set_up(void **state)
{
	static struct bench bench;

	bench.device = fixture_open(0);
	assert_non_null(bench.device);
	assert_true(
		plugin->create_module(bench.device, fixture_image(), &bench.module, &last_error));
	assert_true(plugin->load_image(bench.module, &last_error));
	assert_true(plugin->ops->acquire_queue(bench.device, true, &bench.queue, &last_error));
	assert_true(plugin->ops->allocate(bench.device, OFFTRACE_MEMORY_DEVICE, BENCH_BLOCK_SIZE,
					  &bench.block, &last_error));
	*state = &bench;
	return 0;
}

int bench_tear_down(void **state)
{
	const struct bench *bench = *state;

	plugin->ops->release_queue(bench->device, bench->queue);
	assert_true(plugin->ops->release(bench->device, OFFTRACE_MEMORY_DEVICE, bench->block,
					 &last_error));
	assert_true(plugin->unload_image(bench->module, &last_error));
	return 0;
}
