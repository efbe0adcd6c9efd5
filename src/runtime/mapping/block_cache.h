/* Device memory for constructs. Small blocks are kept for reuse. */
#ifndef OFFTRACE_RUNTIME_MAPPING_BLOCK_CACHE_H
#define OFFTRACE_RUNTIME_MAPPING_BLOCK_CACHE_H

#include "src/runtime/mapping/construct.h"

/*
 * LLVM's threshold. It frees a larger block, which may wait for the whole GPU, and programs rely on
 * that when they let go of data that a library such as cuBLAS is still reading.
 */
#define LARGEST_REUSED_AT_ONCE 8192

/* 0 after construct_fail. */
uintptr_t block_cache_take(struct construct *construct, size_t size, enum memory_purpose purpose);

/* With the size that was asked for, once nothing that is queued uses the block. */
void block_cache_give(struct construct *construct, uintptr_t block, size_t size,
		      enum memory_purpose purpose);

/* For a mapping's block that other code on the device may still use. It waits for that code. */
void block_cache_give_exposed(struct construct *construct, uintptr_t block, size_t size);

/* Gives back every kept block of the construct's device. Returns whether there was one. */
bool block_cache_empty(struct construct *construct);

struct allocation {
	enum memory_kind kind;
	enum memory_purpose purpose;
	size_t size;
};

/* These two go past the cache. Before the first reports a lack of memory, it empties the cache. */
uintptr_t device_allocate(struct construct *construct, struct allocation request);
void device_free(struct construct *construct, uintptr_t block, struct allocation request);

void block_caches_at_fork(enum fork_stage stage);

#endif
