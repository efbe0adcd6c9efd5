#include "src/runtime/base/lock.h"

#include <sched.h>
#include <time.h>

/* A holder that takes long has been preempted, or is blocked on a full trace buffer. */
static void back_off(unsigned attempt)
{
	const unsigned spins = 100;
	const unsigned yields = 20;
	const struct timespec nap = {.tv_nsec = 50000};

	if (attempt < spins)
		__builtin_ia32_pause();
	else if (attempt < spins + yields)
		sched_yield();
	else
		nanosleep(&nap, NULL);
}

void lock_acquire_contended(struct lock *lock)
{
	unsigned attempt = 0;

	while (load_relaxed(&lock->held) ||
	       atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
		back_off(attempt++);
}
