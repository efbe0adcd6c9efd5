/* Seeded random numbers for property tests. OFFTRACE_TEST_SEED picks another sequence. */
#ifndef OFFTRACE_TESTS_RANDOM_H
#define OFFTRACE_TESTS_RANDOM_H

#include <stdint.h>
#include <stdlib.h>

static inline uint64_t random_below(uint64_t limit)
{
	static uint64_t state;

	if (!state) {
		const char *seed = getenv("OFFTRACE_TEST_SEED");

		state = 1 + (seed ? strtoull(seed, NULL, 10) : 0);
	}
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (state >> 24) % limit;
}

#endif
