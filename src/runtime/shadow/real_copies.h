/*
 * Records each real copy of a construct, and enters it and those that are due in the call's ledger.
 */
#ifndef OFFTRACE_RUNTIME_SHADOW_REAL_COPIES_H
#define OFFTRACE_RUNTIME_SHADOW_REAL_COPIES_H

#include "src/runtime/mapping/transfer.h"
#include "src/runtime/shadow/call_state.h"

/* As it begins. Only the range of `copy` is filled in. */
void real_copies_take(struct observed_call *call, struct transfer copy, enum direction direction);

/* These two are hooks. */
void real_copies_expect(struct construct *construct, const struct transfer *copy,
			enum direction direction);
void real_copies_expect_pointer(struct construct *construct, const struct transfer *copy,
				uint64_t value);

#endif
