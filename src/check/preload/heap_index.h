/*
 * The live heap blocks, found by any address inside them, without a lock or a call to malloc.
 *
 * Blocks are sorted into classes by the power of two below their `capacity`, which is the size that
 * the allocator really gave. Within a class no two begin in one aligned stretch of that length, so
 * the class and the stretch name a slot of a sparse table. A search tries three in each class.
 */
#ifndef OFFTRACE_HEAP_INDEX_H
#define OFFTRACE_HEAP_INDEX_H

#include "src/check/preload/preload.h"

void heap_index_add(struct heap_block block, size_t capacity);

/* Gives the block's size, 0 for an unknown one, and returns whether it was followed. */
bool heap_index_remove(struct heap_block *block, size_t capacity);

bool heap_index_find(uintptr_t address, struct heap_block *block);
void heap_index_follow(uintptr_t address);

#endif
