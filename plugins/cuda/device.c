#include "device.h"

#include <stdio.h>
#include <stdlib.h>

#include "cubin.h"

enum {
	DEFAULT_MIN_THREADS_FOR_LOW_TRIPS = 32
};

struct properties {
	CUdevice handle;
	int major;
	int minor;
	int max_teams;
	int max_threads;
	int warp_size;
	int multiprocessors;
	int threads_per_multiprocessor;
	int unified_addressing;
	int pageable_access;
	int team_memory;
};

/* Each GPU's SM number, from device_describe, so that an image always gets the same rating. */
static _Atomic int architectures[MAX_GPUS];

static bool read_properties(uint32_t index, struct properties *gpu, struct offtrace_error *error)
{
	const struct {
		CUdevice_attribute attribute;
		int *value;
	} wanted[] = {
		{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &gpu->major},
		{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &gpu->minor},
		{CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &gpu->max_teams},
		{CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &gpu->max_threads},
		{CU_DEVICE_ATTRIBUTE_WARP_SIZE, &gpu->warp_size},
		{CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &gpu->multiprocessors},
		{CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
		 &gpu->threads_per_multiprocessor},
		{CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, &gpu->unified_addressing},
		{CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &gpu->pageable_access},
		{CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &gpu->team_memory},
	};

	if (!DRIVER_CALL(error, cuDeviceGet, &gpu->handle, (int)index))
		return false;
	for (size_t i = 0; i < sizeof(wanted) / sizeof(wanted[0]); i++)
		if (!DRIVER_CALL(error, cuDeviceGetAttribute, wanted[i].value, wanted[i].attribute,
				 gpu->handle))
			return false;
	return true;
}

uint32_t device_count(struct offtrace_error *error)
{
	int count = 0;

	if (!driver_start(error) || !DRIVER_CALL(error, cuDeviceGetCount, &count))
		return 0;
	if (count == 0)
		error_set(error, "the NVIDIA driver finds no GPU");
	return limited(count, MAX_GPUS);
}

/* As nvidia-smi and CUDA_VISIBLE_DEVICES spell it. */
static void format_uuid(const CUuuid *uuid, char *text)
{
	text += sprintf(text, "GPU");
	for (size_t i = 0; i < sizeof(uuid->bytes); i++) {
		bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);

		text += sprintf(text, "%s%02x", starts_group ? "-" : "", (uint8_t)uuid->bytes[i]);
	}
}

/* Managed memory is not enough for unified shared memory: kernels must reach any host address. */
static uint32_t requirements_met(const struct properties *gpu)
{
	return OFFTRACE_REQUIRES_DYNAMIC_ALLOCATORS |
	       (gpu->unified_addressing ? OFFTRACE_REQUIRES_UNIFIED_ADDRESS : 0) |
	       (gpu->pageable_access ? OFFTRACE_REQUIRES_UNIFIED_SHARED_MEMORY : 0);
}

bool device_describe(uint32_t index, struct offtrace_device_info *info,
		     struct offtrace_error *error)
{
	struct properties gpu;
	CUuuid uuid;
	size_t memory;

	if (!read_properties(index, &gpu, error) ||
	    !DRIVER_CALL(error, cuDeviceGetName, info->name, sizeof(info->name), gpu.handle) ||
	    !DRIVER_CALL(error, cuDeviceGetUuid, &uuid, gpu.handle) ||
	    !DRIVER_CALL(error, cuDeviceTotalMem, &memory, gpu.handle))
		return false;
	architectures[index] = 10 * gpu.major + gpu.minor;
	snprintf(info->architecture, sizeof(info->architecture), "sm_%d", architectures[index]);
	format_uuid(&uuid, info->uid);
	info->memory = memory;
	info->team_memory = (uint64_t)gpu.team_memory;
	info->provides = requirements_met(&gpu);
	return true;
}

uint32_t device_rate_image(uint32_t index, const struct offtrace_image *image,
			   struct offtrace_error *error)
{
	int gpu = architectures[index];
	int sm;

	if (!cubin_read_sm(image, &sm, error))
		return 0;
	if (sm / 10 == gpu / 10 && sm <= gpu)
		return (uint32_t)sm;
	error_set(error, "it is built for sm_%d and the GPU is sm_%d", sm, gpu);
	return 0;
}

bool device_enter(const struct offtrace_device *device, struct offtrace_error *error)
{
	if (driver_is_inherited)
		return error_set(error, "CUDA cannot be used in the child of a process that had "
					"started it: fork before the first offload, or exec");
	return DRIVER_CALL(error, cuCtxSetCurrent, device->context);
}

bool device_synchronise(struct offtrace_device *device, struct offtrace_error *error)
{
	return device_enter(device, error) &&
	       driver_check(driver.cuCtxSynchronize(), "cuCtxSynchronize", error);
}

bool device_was_reset(const struct offtrace_device *device)
{
	unsigned long long id = device->context_id;

	return driver.cuCtxGetId(device->context, &id) == CUDA_ERROR_CONTEXT_IS_DESTROYED ||
	       id != device->context_id;
}

static struct device_limits choose_limits(const struct properties *gpu,
					  const struct offtrace_settings *settings)
{
	uint64_t min_threads = settings->min_threads_for_low_trips;

	return (struct device_limits){
		.max_teams = limited(gpu->max_teams, settings->team_limit),
		.max_threads = limited(gpu->max_threads, settings->thread_limit),
		.warp_size = gpu->warp_size,
		.min_threads_for_low_trips =
			limited(gpu->max_threads, min_threads ?: DEFAULT_MIN_THREADS_FOR_LOW_TRIPS),
		.reuse_teams = settings->reuse_blocks_for_high_trips,
	};
}

static bool set_limit(CUlimit limit, uint64_t bytes, struct offtrace_error *error)
{
	return !bytes || DRIVER_CALL(error, cuCtxSetLimit, limit, bytes);
}

/* The context's flags stay as the program or the driver chose them. */
static bool join_context(struct offtrace_device *device, struct offtrace_error *error)
{
	return DRIVER_CALL(error, cuDevicePrimaryCtxRetain, &device->context, device->handle) &&
	       device_enter(device, error) &&
	       DRIVER_CALL(error, cuCtxGetId, device->context, &device->context_id) &&
	       set_limit(CU_LIMIT_STACK_SIZE, device->settings.stack_size, error) &&
	       set_limit(CU_LIMIT_MALLOC_HEAP_SIZE, device->settings.heap_size, error);
}

bool device_open(uint32_t index, const struct offtrace_settings *settings,
		 struct offtrace_device **opened, struct offtrace_error *error)
{
	struct properties gpu;
	struct offtrace_device *device;

	if (!read_properties(index, &gpu, error) ||
	    !(device = host_allocate(sizeof(*device), error)))
		return false;
	*device = (struct offtrace_device){
		.handle = gpu.handle,
		.index = index,
		.settings = *settings,
		.limits = choose_limits(&gpu, settings),
		.resident_warps =
			gpu.multiprocessors * (gpu.threads_per_multiprocessor / gpu.warp_size),
		.reads_pageable_memory = gpu.pageable_access,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (!join_context(device, error)) {
		free(device);
		return false;
	}
	*opened = device;
	return true;
}
