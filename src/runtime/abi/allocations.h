/* Memory that the program allocates for itself, on the routine's device or else on the host. */
#ifndef OFFTRACE_RUNTIME_ABI_ALLOCATIONS_H
#define OFFTRACE_RUNTIME_ABI_ALLOCATIONS_H

#include "src/runtime/abi/block_records.h"
#include "src/runtime/mapping/construct.h"

/* `request` has the size, the kind and `is_from_extension`. 0 on failure. */
uintptr_t allocation_new(struct construct *routine, struct block_record request);

/* `kind` counts only for a block that did not come from allocation_new, such as cudaMalloc's. */
void allocation_free(struct construct *routine, uintptr_t address, enum memory_kind kind);

/* Gives the freed blocks that were held back to their allocators. */
void allocations_release_held(struct construct *routine);

#endif
