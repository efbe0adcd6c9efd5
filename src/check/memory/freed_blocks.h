/* The latest blocks that the host device has freed. They are held back, so that a late use shows.
 */
#ifndef OFFTRACE_CHECK_FREED_BLOCKS_H
#define OFFTRACE_CHECK_FREED_BLOCKS_H

#include "src/check/memory/block.h"

/* These three are under the layers' lock. The first takes a block from block_remove, or declines.
 */
bool freed_blocks_hold(struct block *block, uint32_t site);

/* The oldest one, for block_free, while too many are held; else NULL. */
struct block *freed_blocks_take_excess(void);

/* The one that holds the address, or NULL. */
const struct block *freed_block_at(uintptr_t address);

#endif
