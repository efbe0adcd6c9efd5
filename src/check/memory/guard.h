/* Pages for the host device's blocks, between wide stretches that fault. Under the layers' lock. */
#ifndef OFFTRACE_CHECK_GUARD_H
#define OFFTRACE_CHECK_GUARD_H

#include "src/check/base/range.h"

struct guard {
	struct range reserved;
	struct range pages; /* The usable ones, in the middle. */
	struct block *_Atomic block;
	/* The lowest and the highest address at which it was breached, or 0. */
	_Atomic uintptr_t lowest, highest;
};

/* NULL when too many are in use or the address space is limited. The contents are undefined. */
struct guard *guard_acquire(struct block *block, size_t size);
void guard_release(struct guard *guard);

/* The guard in use whose faulting part holds the address, or NULL. Safe in a signal handler. */
struct guard *guard_at(uintptr_t address);

/* Makes the address's page usable, full of `fill`. Safe in a signal handler. */
bool guard_breach(struct guard *guard, uintptr_t address, int fill);

/* Closes every breach. */
void guard_repair(struct guard *guard);

#endif
