#include "module.h"

#include <stdlib.h>
#include <sys/param.h>

#include "copy.h"
#include "memory.h"

/* Clang 14 to 16 have only the first four fields. */
struct device_environment {
	uint32_t debug_kind;
	uint32_t device_count;
	uint32_t device_number;
	uint32_t shared_bytes;
	uint64_t clock_frequency;
	uint64_t indirect_table;
	uint64_t indirect_count;
	uint64_t resident_warps;
};

static const char *const environment_names[] = {"__omp_rtl_device_environment",
						"omptarget_device_environment"};

bool module_create(struct offtrace_device *device, const struct offtrace_image *image,
		   struct offtrace_module **created, struct offtrace_error *error)
{
	struct offtrace_module *module = host_allocate(sizeof(*module), error);

	if (!module || !(module->cubin = cubin_open(image, error))) {
		free(module);
		return false;
	}
	module->device = device;
	module->image = *image;
	/* LLVM's device runtime defines this symbol whether or not anything uses it. */
	module->calls_host = cubin_refers_to(module->cubin, "__llvm_rpc_client") ||
			     cubin_refers_to(module->cubin, "__llvm_libc_rpc_client");
	*created = module;
	return true;
}

bool module_load(struct offtrace_module *module, struct offtrace_error *error)
{
	CUmodule handle;

	if (!device_enter(module->device, error) ||
	    !DRIVER_CALL(error, cuModuleLoadData, &handle, module->image.bytes))
		return false;
	module->handle = handle;
	return true;
}

bool module_check_lookup(CUresult result, const char *call, struct offtrace_error *error)
{
	if (result == CUDA_ERROR_NOT_FOUND)
		return error_set(error, "the image has no such symbol");
	return driver_check(result, call, error);
}

bool module_find_global(struct offtrace_module *module, const struct offtrace_symbol *symbol,
			void **address, size_t *size, struct offtrace_error *error)
{
	CUdeviceptr found = 0;

	if (symbol->occurrence > 0)
		return error_set(error, "another global of the image has the same name, and the "
					"driver finds only one: rename it");
	if (!device_enter(module->device, error) ||
	    !module_check_lookup(
		    driver.cuModuleGetGlobal(&found, size, module->handle, symbol->name),
		    "cuModuleGetGlobal", error))
		return false;
	*address = (void *)found;
	return true;
}

bool module_read_global(struct offtrace_module *module, const char *name, void *bytes, size_t size,
			struct offtrace_error *error)
{
	CUdeviceptr address;
	size_t length;

	return device_enter(module->device, error) &&
	       DRIVER_CALL(error, cuModuleGetGlobal, &address, &length, module->handle, name) &&
	       copy_from_device(module->device, NULL, bytes, (void *)address, MIN(size, length),
				error);
}

bool module_write_global(struct offtrace_module *module, const char *name, const void *bytes,
			 size_t size, struct offtrace_error *error)
{
	CUdeviceptr address;
	size_t length;

	return device_enter(module->device, error) &&
	       DRIVER_CALL(error, cuModuleGetGlobal, &address, &length, module->handle, name) &&
	       copy_to_device(module->device, NULL, (void *)address, bytes, MIN(size, length),
			      error);
}

static bool upload_indirect_table(struct offtrace_module *module,
				  const struct offtrace_indirect *indirect, size_t count,
				  struct offtrace_error *error)
{
	size_t size = count * sizeof(*indirect);

	return !count || (memory_allocate(module->device, OFFTRACE_MEMORY_DEVICE, size,
					  &module->indirect_table, error) &&
			  copy_to_device(module->device, NULL, module->indirect_table, indirect,
					 size, error));
}

static bool write_environment(struct offtrace_module *module, const char *name,
			      size_t indirect_count, struct offtrace_error *error)
{
	const struct offtrace_settings *settings = &module->device->settings;
	const struct device_environment environment = {
		.debug_kind = (uint32_t)settings->device_debug,
		.device_count = settings->device_count,
		.device_number = settings->device_number,
		.shared_bytes = (uint32_t)settings->shared_memory_size,
		.clock_frequency = 1000000000, /* The GPU's global timer counts nanoseconds. */
		.indirect_table = (uint64_t)module->indirect_table,
		.indirect_count = indirect_count,
		.resident_warps = module->device->resident_warps,
	};

	return module_write_global(module, name, &environment, sizeof(environment), error);
}

bool module_start(struct offtrace_module *module, const struct offtrace_indirect *indirect,
		  size_t indirect_count, struct offtrace_error *error)
{
	for (size_t i = 0; i < sizeof(environment_names) / sizeof(environment_names[0]); i++)
		if (cubin_find(module->cubin, environment_names[i]))
			return upload_indirect_table(module, indirect, indirect_count, error) &&
			       write_environment(module, environment_names[i], indirect_count,
						 error);
	return true;
}

/* Nothing is left to clean up in the child of a fork, or after the program's cudaDeviceReset. */
static bool free_on_device(struct offtrace_module *module, struct offtrace_error *error)
{
	if (!module->handle || driver_is_inherited || device_was_reset(module->device))
		return true;
	return device_enter(module->device, error) &&
	       DRIVER_CALL(error, cuModuleUnload, module->handle) &&
	       (!module->indirect_table ||
		DRIVER_CALL(error, cuMemFree, (CUdeviceptr)module->indirect_table));
}

bool module_unload(struct offtrace_module *module, struct offtrace_error *error)
{
	bool freed = free_on_device(module, error);

	cubin_close(module->cubin);
	free(module);
	return freed;
}
