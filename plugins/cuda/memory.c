#include "memory.h"

#include "device.h"

bool memory_allocate(struct offtrace_device *device, enum offtrace_memory_kind kind, size_t size,
		     void **block, struct offtrace_error *error)
{
	CUdeviceptr address;

	if (!device_enter(device, error))
		return false;
	if (kind == OFFTRACE_MEMORY_HOST)
		return DRIVER_CALL(error, cuMemAllocHost, block, size);
	if (kind == OFFTRACE_MEMORY_SHARED
		    ? !DRIVER_CALL(error, cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL)
		    : !DRIVER_CALL(error, cuMemAlloc, &address, size))
		return false;
	*block = (void *)address;
	return true;
}

static bool free_block(const struct offtrace_device *device, enum offtrace_memory_kind kind,
		       void *block, struct offtrace_error *error)
{
	if (!device_enter(device, error))
		return false;
	if (kind == OFFTRACE_MEMORY_HOST)
		return DRIVER_CALL(error, cuMemFreeHost, block);
	return DRIVER_CALL(error, cuMemFree, (CUdeviceptr)block);
}

/* Destructors may well free what is the parent's, or what went with a reset of the device. */
bool memory_release(struct offtrace_device *device, enum offtrace_memory_kind kind, void *block,
		    struct offtrace_error *error)
{
	return driver_is_inherited || free_block(device, kind, block, error) ||
	       device_was_reset(device);
}

bool memory_lock(struct offtrace_device *device, void *host, size_t size,
		 struct offtrace_error *error)
{
	return device_enter(device, error) &&
	       DRIVER_CALL(error, cuMemHostRegister, host, size,
			   CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
}

bool memory_unlock(struct offtrace_device *device, void *host, struct offtrace_error *error)
{
	return device_enter(device, error) && DRIVER_CALL(error, cuMemHostUnregister, host);
}

/* For memory that it does not know, the driver succeeds and leaves the answers 0. */
static bool is_known_to_driver(CUdeviceptr address, size_t size)
{
	CUdeviceptr on_device = 0;
	CUdeviceptr start = 0;
	size_t length = 0;
	CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
					   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
					   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
	void *answers[] = {&on_device, &start, &length};

	return driver.cuPointerGetAttributes(3, questions, answers, address) == CUDA_SUCCESS &&
	       on_device && on_device == address && size <= length - (address - start);
}

bool memory_is_accessible(struct offtrace_device *device, const void *host, size_t size)
{
	struct offtrace_error ignored;

	return device->reads_pageable_memory ||
	       (device_enter(device, &ignored) && is_known_to_driver((CUdeviceptr)host, size));
}
