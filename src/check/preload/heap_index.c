#include "src/check/preload/heap_index.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ADDRESS_BITS 47
#define SMALLEST_CLASS 5 /* glibc's blocks lie at least 32 bytes apart. */
#define LEVEL_BITS 14
#define LEVEL_LENGTH ((size_t)1 << LEVEL_BITS)
#define FOLLOWED ((size_t)1 << 63)

struct slot {
	_Atomic uintptr_t begin; /* 0 if it is free. */
	_Atomic size_t size;	 /* With FOLLOWED. */
};

/* For each class, a tree of three levels over the 42 bits that number its stretches. */
static void *_Atomic roots[ADDRESS_BITS];

static void *level_get(void *_Atomic *link, size_t size, bool create)
{
	void *level = atomic_load_explicit(link, memory_order_acquire);

	if (level || !create)
		return level;

	void *fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (fresh == MAP_FAILED)
		return NULL;
	if (atomic_compare_exchange_strong(link, &level, fresh))
		return fresh;
	syscall(SYS_munmap, fresh, size); /* Not this library's own munmap. */
	return level;
}

static struct slot *slot_get(unsigned order, uintptr_t stretch, bool create)
{
	void *_Atomic *link = &roots[order];

	if (order >= ADDRESS_BITS || stretch >> (ADDRESS_BITS - order))
		return NULL;
	for (unsigned shift = 2 * LEVEL_BITS; shift; shift -= LEVEL_BITS) {
		void *_Atomic *links = level_get(link, LEVEL_LENGTH * sizeof(*links), create);

		if (!links)
			return NULL;
		link = &links[(stretch >> shift) % LEVEL_LENGTH];
	}

	struct slot *slots = level_get(link, LEVEL_LENGTH * sizeof(*slots), create);

	return slots ? &slots[stretch % LEVEL_LENGTH] : NULL;
}

static struct slot *slot_of_block(uintptr_t begin, size_t capacity, bool create)
{
	unsigned order = 63 - __builtin_clzll(capacity | 1U << SMALLEST_CLASS);

	return slot_get(order, begin >> order, create);
}

void heap_index_add(struct heap_block block, size_t capacity)
{
	struct slot *slot = slot_of_block(block.begin, capacity, true);

	if (!slot)
		return;
	/* Another allocator's small blocks may share a slot, and then the first keeps it. */
	if (atomic_load_explicit(&slot->begin, memory_order_relaxed))
		return;
	atomic_store_explicit(&slot->size, block.size, memory_order_relaxed);
	atomic_store_explicit(&slot->begin, block.begin, memory_order_release);
}

bool heap_index_remove(struct heap_block *block, size_t capacity)
{
	struct slot *slot = slot_of_block(block->begin, capacity, false);

	block->size = 0;
	if (!slot || slot->begin != block->begin)
		return false;

	size_t size = slot->size;

	atomic_store_explicit(&slot->begin, 0, memory_order_release);
	block->size = size & ~FOLLOWED;
	return size & FOLLOWED;
}

static bool slot_holds(struct slot *slot, uintptr_t address, struct heap_block *block)
{
	block->begin = slot->begin;
	block->size = slot->size & ~FOLLOWED;
	return block->begin && address - block->begin < block->size && slot->begin == block->begin;
}

static struct slot *slot_find_in(unsigned order, uintptr_t address, struct heap_block *block)
{
	for (uintptr_t back = 0; back < 3 && roots[order]; back++) {
		struct slot *slot = slot_get(order, (address >> order) - back, false);

		if (slot && slot_holds(slot, address, block))
			return slot;
	}
	return NULL;
}

/* A program's arrays tend to be of one size, so the class of the last comes first. */
static struct slot *slot_find(uintptr_t address, struct heap_block *block)
{
	static atomic_uint last_order;
	struct slot *slot = slot_find_in(last_order, address, block);

	for (unsigned order = SMALLEST_CLASS; !slot && order < ADDRESS_BITS; order++)
		if ((slot = slot_find_in(order, address, block)))
			last_order = order;
	return slot;
}

bool heap_index_find(uintptr_t address, struct heap_block *block)
{
	return slot_find(address, block) != NULL;
}

void heap_index_follow(uintptr_t address)
{
	struct heap_block block;
	struct slot *slot = slot_find(address, &block);

	if (slot)
		slot->size |= FOLLOWED;
}
