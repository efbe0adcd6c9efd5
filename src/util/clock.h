#ifndef OFFTRACE_UTIL_CLOCK_H
#define OFFTRACE_UTIL_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now(void)
{
	return clock_nanoseconds(CLOCK_MONOTONIC);
}

#endif
