/* The layer's launch, as in struct offtrace_device_ops. */
#ifndef OFFTRACE_CHECK_KERNEL_H
#define OFFTRACE_CHECK_KERNEL_H

#include "src/runtime/check/layer.h"

bool checked_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		    struct offtrace_launch *launch, struct offtrace_error *error);

#endif
