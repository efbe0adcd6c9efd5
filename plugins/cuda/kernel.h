/* A kernel, with what its image says about launching it. */
#ifndef OFFTRACE_CUDA_KERNEL_H
#define OFFTRACE_CUDA_KERNEL_H

#include "plugins/offtrace-plugin.h"

/* The module owns the kernel. */
bool kernel_find(struct offtrace_module *module, const struct offtrace_symbol *symbol,
		 struct offtrace_kernel **found, struct offtrace_error *error);
void kernel_free_list(struct offtrace_kernel *first);

void kernel_plan(const struct offtrace_device *device, struct offtrace_launch *launch);
/* With a NULL queue, the kernel has ended when this returns. */
bool kernel_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		   struct offtrace_launch *launch, struct offtrace_error *error);

#endif
