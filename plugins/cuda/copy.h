/* Copies to, from and between GPUs. With a NULL queue, each is complete when it returns. */
#ifndef OFFTRACE_CUDA_COPY_H
#define OFFTRACE_CUDA_COPY_H

#include "plugins/offtrace-plugin.h"

bool copy_to_device(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
		    const void *from, size_t size, struct offtrace_error *error);
bool copy_from_device(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
		      const void *from, size_t size, struct offtrace_error *error);
bool copy_between(struct offtrace_device *device, struct offtrace_queue *queue,
		  struct offtrace_device *to_device, void *to, const void *from, size_t size,
		  struct offtrace_error *error);

#endif
