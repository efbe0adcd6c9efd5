/* What a kernel's walk is given, and what it finds. */
#ifndef OFFTRACE_CHECK_POINTERS_WALK_ORDER_H
#define OFFTRACE_CHECK_POINTERS_WALK_ORDER_H

#include "src/check/base/range.h"
#include "src/check/base/runtime_calls.h"

#define FOLLOWED_LIMIT 32

/* A word of device memory that the walk is to take for a host address. */
struct stand_in {
	uintptr_t address, value;
};

struct walk_order {
	struct kernel_code code;
	const struct offtrace_launch *launch;
	const struct stand_in *stand_ins;
	size_t stand_in_count;
};

struct walk_result {
	struct followed {
		uintptr_t
			source; /* The word that held the host address, or its parameter from 1. */
		uintptr_t code; /* The first instruction that went through it. */
		uintptr_t callee; /* The host function that a call through it reaches, or 0. */
	} followed[FOLLOWED_LIMIT];
	size_t followed_count;
	/* It follows words from these addresses, plus unknown offsets. */
	uintptr_t holders[FOLLOWED_LIMIT];
	size_t holder_count;
	bool follows_any_word; /* It follows a word whose origin the walk has lost. */
	bool is_incomplete;    /* It may follow anything. */
};

#endif
