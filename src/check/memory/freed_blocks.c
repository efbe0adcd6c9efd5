#include "src/check/memory/freed_blocks.h"

#include <sys/mman.h>

#include "src/check/base/sampling.h"

#define HELD_LIMIT 64
#define RESIDENT_LIMIT ((size_t)64 << 20)
/* A larger block gives up its pages, and keeps only its addresses. */
#define LARGEST_RESIDENT (RESIDENT_LIMIT / 4)

static TAILQ_HEAD(, block) held = TAILQ_HEAD_INITIALIZER(held); /* Oldest first. */
static struct range_set by_address;
static size_t held_count, resident_bytes;

static size_t resident_size(const struct block *block)
{
	return range_size(block->whole) > LARGEST_RESIDENT ? 0 : range_size(block->whole);
}

/* A held block's successor needs new pages, so that of a repeated mapping is not held each time. */
static bool is_worth_holding(const struct block *block)
{
	if (!block->layer->is_host || (!block->guard && !resident_size(block)))
		return false;
	return block->is_exposed ||
	       occasion_is_sampled(occasion_count(0, block_origin(block), OCCASION_FREED)) ||
	       (block->is_lasting && resident_size(block) && sampling_has_plenty());
}

bool freed_blocks_hold(struct block *block, uint32_t site)
{
	if (!is_worth_holding(block) || !range_set_add(&by_address, &block->whole))
		return false;
	block->is_freed = true;
	block->freed_at = site;
	if (!resident_size(block))
		madvise((void *)block->whole.begin, range_size(block->whole), MADV_DONTNEED);
	TAILQ_INSERT_TAIL(&held, block, freed_link);
	held_count++;
	resident_bytes += resident_size(block);
	return true;
}

struct block *freed_blocks_take_excess(void)
{
	struct block *block = TAILQ_FIRST(&held);

	if (held_count <= HELD_LIMIT && resident_bytes <= RESIDENT_LIMIT)
		return NULL;
	TAILQ_REMOVE(&held, block, freed_link);
	range_set_remove(&by_address, &block->whole);
	held_count--;
	resident_bytes -= resident_size(block);
	return block;
}

const struct block *freed_block_at(uintptr_t address)
{
	return OWNER(range_set_find(&by_address, range_at(address, 1)), struct block, whole);
}
