/* Host memory that is given up while it is mapped, or before a pending task maps it. */
#ifndef OFFTRACE_CHECK_RELEASES_H
#define OFFTRACE_CHECK_RELEASES_H

#include "src/check/memory/mirror.h"

/* The listener of the preloaded library. Without the lock. */
void releases_on_release(struct heap_block block, enum heap_call call, const void *caller);

/* For a new mapping, without the lock. */
void releases_check_new(uint64_t mapping, struct layer *layer, struct range host);

/* Returns whether the address is in a heap block, whose release will then be seen. */
bool releases_follow_block(uintptr_t address);

#endif
