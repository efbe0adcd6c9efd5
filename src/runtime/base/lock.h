/*
 * A lock for sections of a few dozen instructions. Zero is unlocked.
 *
 * The order of all locks, outermost first:
 *
 *   1. the dynamic loader's lock: any caller may hold it, from a constructor
 *   2. LTTng's lock, under which a state dump runs
 *   3. the registry's mutex
 *   4. the sites' mutex; the mutex of waits for mappings
 *   5. a table's shards, by rising index
 *   6. the pool of mappings
 *   7. one mapping
 *   8. a stripe of the block cache; the allocations; the pool of threads; the labels; an
 *      observer's locks
 *
 * So nothing calls dlopen, dlsym, dladdr or device code under 3 to 8, and no thread waits for one
 * that may be inside dlopen. dl_iterate_phdr takes another, inner lock of the loader, and is safe.
 */
#ifndef OFFTRACE_RUNTIME_BASE_LOCK_H
#define OFFTRACE_RUNTIME_BASE_LOCK_H

#include <pthread.h>

#include "src/runtime/base/base.h"

struct lock {
	atomic_bool held;
};

void lock_acquire_contended(struct lock *lock);

static inline void lock_acquire(struct lock *lock)
{
	if (unlikely(atomic_exchange_explicit(&lock->held, true, memory_order_acquire)))
		lock_acquire_contended(lock);
}

static inline void lock_release(struct lock *lock)
{
	store_release(&lock->held, false);
}

/* Each object with locks has a function of these stages, so that a child finds it consistent. */
enum fork_stage {
	FORK_PREPARE,
	FORK_PARENT,
	FORK_CHILD,
};

static inline void lock_at_fork(struct lock *lock, enum fork_stage stage)
{
	if (stage == FORK_PREPARE)
		lock_acquire(lock);
	else
		lock_release(lock);
}

static inline void mutex_at_fork(pthread_mutex_t *mutex, enum fork_stage stage)
{
	(stage == FORK_PREPARE ? pthread_mutex_lock : pthread_mutex_unlock)(mutex);
}

#endif
