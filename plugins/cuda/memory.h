/* Device, pinned and managed memory. */
#ifndef OFFTRACE_CUDA_MEMORY_H
#define OFFTRACE_CUDA_MEMORY_H

#include "plugins/offtrace-plugin.h"

bool memory_allocate(struct offtrace_device *device, enum offtrace_memory_kind kind, size_t size,
		     void **block, struct offtrace_error *error);
bool memory_release(struct offtrace_device *device, enum offtrace_memory_kind kind, void *block,
		    struct offtrace_error *error);
bool memory_lock(struct offtrace_device *device, void *host, size_t size,
		 struct offtrace_error *error);
bool memory_unlock(struct offtrace_device *device, void *host, struct offtrace_error *error);
bool memory_is_accessible(struct offtrace_device *device, const void *host, size_t size);

#endif
