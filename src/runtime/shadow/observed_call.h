/*
 * One call of the real runtime, with the shadow's construct beside it.
 *
 * Copies and launches are recorded as their callbacks come. The shadow enters each item once the
 * real runtime has allocated for it or gone past it, and leaves them all after the call has
 * returned. So it always knows what really became of an item before it has to decide, and can
 * follow that.
 */
#ifndef OFFTRACE_RUNTIME_SHADOW_OBSERVED_CALL_H
#define OFFTRACE_RUNTIME_SHADOW_OBSERVED_CALL_H

#include "src/runtime/shadow/call_state.h"

/* Before the real call. `room` and `list` are NULL for a routine. */
void call_begin(struct observed_call *call, int64_t device, struct call_room *room,
		const struct map_list *list);

/* After it. */
void call_end(struct observed_call *call, enum outcome outcome);

/* From a region's first stage to its kernel, and from that to its last. */
void call_launch(struct observed_call *call);
void call_leave_kernel(struct observed_call *call);

/* An asynchronous device has finished what the call had queued. */
void call_note_wait(struct observed_call *call);

#endif
