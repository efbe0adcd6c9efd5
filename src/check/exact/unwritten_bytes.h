/* Taints the device memory that nothing has written. Under the layers' lock. */
#ifndef OFFTRACE_CHECK_UNWRITTEN_BYTES_H
#define OFFTRACE_CHECK_UNWRITTEN_BYTES_H

#include "src/check/memory/block.h"

/* After block_prepare. It also fences the red zones. */
void unwritten_taint_block(struct block *block);

/* Before a kernel that can reach it, so that a value's label tells which kernel read it. */
void unwritten_before_kernel(struct block *block, uint32_t site);

/* The construct at `site` has copied these addresses of the block to the host's `bytes`. */
void unwritten_after_copy(struct block *block, struct range addresses, uintptr_t bytes,
			  uint32_t site);

#endif
