/* Arithmetic that needs no library, so that the runtime can use it too. */
#ifndef OFFTRACE_UTIL_NUMBERS_H
#define OFFTRACE_UTIL_NUMBERS_H

#include <stdint.h>

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A sum that stops at the largest value, for numbers from a trace. */
static inline uint64_t add_capped(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

#endif
