/*
 * What libofftrace-heap.so offers the checks. It is preloaded under --check-data, and stands before
 * the program's allocator, its input and output, its signal handlers and its target tasks.
 */
#ifndef OFFTRACE_CHECK_PRELOAD_H
#define OFFTRACE_CHECK_PRELOAD_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "src/check/preload/call_stack.h"

struct heap_block {
	uintptr_t begin;
	size_t size; /* As the program asked for it. */
};

enum heap_call {
	HEAP_FREE,
	HEAP_REALLOC,
	HEAP_MUNMAP,
};

/* `caller` is the return address of the program's call. */
struct preload_listener {
	/* Just before a block goes that is followed, and before every munmap. */
	void (*release)(struct heap_block block, enum heap_call call, const void *caller);
	/* Before a call that has the system or MPI read these bytes, or `fill` them. */
	void (*transfer)(uintptr_t begin, size_t size, bool fills, const void *caller);
	/* A thread has made the target task of this number. `site` is the same for each of a line.
	 */
	void (*new_task)(uint64_t task, uintptr_t site);
	/* Returns false to leave the call to the C library. */
	bool (*set_action)(int number, const struct sigaction *action, struct sigaction *previous);
};

struct preload {
	void (*listen)(const struct preload_listener *listener);

	/* False if the program has an allocator of its own. These three take no lock. */
	bool (*sees_heap)(void);
	bool (*find_block)(uintptr_t address, struct heap_block *block);
	void (*follow_block)(uintptr_t address);

	/* The tasks of nowait constructs are numbered from 1. This thread's, or 0. */
	uint64_t (*current_task)(void);
	/* Whether the thread that made it has since begun to wait for tasks. True for 0. */
	bool (*is_awaited)(uint64_t task);
	/* Whether the address was freed while this thread's task was pending, and from where. */
	bool (*find_early_free)(uintptr_t address, struct call_stack *stack);

	/* The C library's own. */
	int (*sigaction)(int number, const struct sigaction *action, struct sigaction *previous);
};

__attribute__((visibility("default"))) extern const struct preload offtrace_preload;

#endif
