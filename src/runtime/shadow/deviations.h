/*
 * Collects what differs in a stage of a call, and records it once the stage shows it to be certain.
 */
#ifndef OFFTRACE_RUNTIME_SHADOW_DEVIATIONS_H
#define OFFTRACE_RUNTIME_SHADOW_DEVIATIONS_H

#include "src/runtime/shadow/call_state.h"

/* A stage is the entering or the leaving of the items, or an update. */
void deviations_begin_stage(struct observed_call *call);
void deviations_end_stage(struct observed_call *call);

/* About the item as a whole. `mapping` may be NULL, and may be locked. */
struct span deviation_about(enum deviation_kind kind, const struct item *item,
			    const struct mapping *mapping);
void deviations_suspect(struct observed_call *call, enum deviation_kind kind,
			const struct item *item, const struct mapping *mapping);

/* For one that no other thread can explain. */
void deviations_record(struct observed_call *call, const struct span *deviation, uint64_t bytes);

/*
 * A nowait construct may free a block after its call. It is a deviation only if the exit comes
 * first.
 */
void deviations_await_free(struct observed_call *call, const struct item *item,
			   const struct mapping *mapping);
void deviations_take_late_free(uintptr_t block);

#endif
