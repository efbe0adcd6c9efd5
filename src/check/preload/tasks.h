/*
 * Follows the tasks of nowait constructs from their making, which the runtime does not see. A block
 * that is freed while one is pending is kept until it has ended, in case the task then maps it.
 */
#ifndef OFFTRACE_CHECK_TASKS_H
#define OFFTRACE_CHECK_TASKS_H

#include "src/check/preload/preload.h"

/* As in struct preload. */
uint64_t task_current(void);
bool task_is_awaited(uint64_t number);
bool task_find_early_free(uintptr_t address, struct call_stack *stack);

/* True if it keeps the block, and will call `release` for it later. With NULL it only notes it. */
bool tasks_keep_freed(struct heap_block block, const void *caller, void (*release)(void *memory));

#endif
