/* The layer's copies, as in struct offtrace_device_ops. */
#ifndef OFFTRACE_CHECK_COPY_H
#define OFFTRACE_CHECK_COPY_H

#include "src/runtime/check/layer.h"

bool checked_copy_to_device(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
			    const void *from, size_t size, struct offtrace_error *error);
bool checked_copy_from_device(struct offtrace_device *device, struct offtrace_queue *queue,
			      void *to, const void *from, size_t size,
			      struct offtrace_error *error);
bool checked_copy_between(struct offtrace_device *device, struct offtrace_queue *queue,
			  struct offtrace_device *to_device, void *to, const void *from,
			  size_t size, struct offtrace_error *error);

#endif
