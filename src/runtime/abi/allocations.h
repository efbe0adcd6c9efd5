/* Memory that the program allocates on a device for itself. */
#ifndef OFFTRACE_RUNTIME_ABI_ALLOCATIONS_H
#define OFFTRACE_RUNTIME_ABI_ALLOCATIONS_H

#include "src/runtime/mapping/construct.h"

/* 0 after construct_fail. */
uintptr_t allocation_new(struct construct *routine, enum memory_kind kind, size_t size);

/* `kind` counts only for a block that did not come from allocation_new, such as cudaMalloc's. */
void allocation_free(struct construct *routine, uintptr_t block, enum memory_kind kind);

void allocations_at_fork(enum fork_stage stage);

#endif
