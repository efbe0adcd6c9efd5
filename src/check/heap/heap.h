/*
 * What libofftrace-heap.so offers the runtime. It is preloaded under --check-data, stands before
 * the program's allocator, and knows each live block. No function takes a lock.
 */
#ifndef OFFTRACE_HEAP_H
#define OFFTRACE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heap_block {
	uintptr_t begin;
	size_t size; /* As the program asked for it. */
};

enum heap_call {
	HEAP_FREE,
	HEAP_REALLOC,
	HEAP_MUNMAP,
};

/* Called just before the memory goes. `caller` is the return address. */
typedef void heap_listener(struct heap_block block, enum heap_call call, const void *caller);

struct heap_interface {
	/* The block that holds the address. */
	bool (*find)(uintptr_t address, struct heap_block *block);
	/* The listener hears of the end of the blocks that are followed, and of every munmap. */
	void (*follow)(uintptr_t address);
	void (*listen)(heap_listener *listener);
};

__attribute__((visibility("default"))) extern const struct heap_interface offtrace_heap;

#endif
