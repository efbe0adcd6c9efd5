/* The CUDA plugin: runs clang's NVPTX images through the CUDA Driver API. */
#include <elf.h>

#include "constructors.h"
#include "copy.h"
#include "kernel.h"
#include "memory.h"
#include "module.h"
#include "queue.h"

/* From OpenMP's Additional Definitions. */
enum {
	FOREIGN_RUNTIME_CUDA = 1,
	VENDOR_NVIDIA = 11
};

static bool open_device(uint32_t index, const struct offtrace_settings *settings,
			struct offtrace_device **device, struct offtrace_error *error)
{
	static struct offtrace_device too_late = {.lock = PTHREAD_MUTEX_INITIALIZER};

	if (device_open(index, settings, device, error) &&
	    queue_fill_pool(*device, settings->initial_streams, error))
		return true;
	/* A destructor may release data on every GPU, used or not. Real work fails by itself. */
	*device = &too_late;
	return error->shut_down;
}

static bool unload_image(struct offtrace_module *module, struct offtrace_error *error)
{
	kernel_free_list(module->kernels);
	return module_unload(module, error);
}

static void describe_interop(struct offtrace_device *device, struct offtrace_queue *queue,
			     struct offtrace_interop *interop)
{
	*interop = (struct offtrace_interop){
		.runtime_id = FOREIGN_RUNTIME_CUDA,
		.runtime_name = "cuda",
		.vendor_id = VENDOR_NVIDIA,
		.vendor_name = "nvidia",
		.device = (void *)(intptr_t)device->handle,
		.context = device->context,
		.stream = queue ? queue->stream : NULL,
	};
}

static const struct offtrace_device_ops ops = {
	.allocate = memory_allocate,
	.release = memory_release,
	.copy_to_device = copy_to_device,
	.copy_from_device = copy_from_device,
	.launch = kernel_launch,
	.copy_between = copy_between,
	.acquire_queue = queue_acquire,
	.wait = queue_wait,
	.release_queue = queue_release,
};

const struct offtrace_plugin offtrace_plugin = {
	.version = OFFTRACE_PLUGIN_VERSION,
	.size = sizeof(struct offtrace_plugin),
	.name = "cuda",
	.elf_machine = EM_CUDA,
	.ops = &ops,
	.count_devices = device_count,
	.describe_device = device_describe,
	.rate_image = device_rate_image,
	.open_device = open_device,
	.create_module = module_create,
	.load_image = module_load,
	.find_global = module_find_global,
	.find_kernel = kernel_find,
	.start_image = module_start,
	.run_constructors = constructors_run,
	.run_destructors = destructors_run,
	.unload_image = unload_image,
	.plan_launch = kernel_plan,
	.lock_memory = memory_lock,
	.unlock_memory = memory_unlock,
	.is_accessible = memory_is_accessible,
	.describe_interop = describe_interop,
	.after_fork = driver_after_fork,
	.synchronise = device_synchronise,
};
