/*
 * Only the real runtime may end the program. A fatal error of the shadow's leaves its step at once,
 * and is kept: it explains the real runtime's abort, or else is recorded as an error that was
 * survived.
 */
#ifndef OFFTRACE_RUNTIME_SHADOW_FAILURES_H
#define OFFTRACE_RUNTIME_SHADOW_FAILURES_H

#include "src/runtime/shadow/call_state.h"

/*
 * Returns false if the step failed. The first error goes to `failure`, which then owns a message.
 */
bool failures_guard(void (*step)(void *argument), void *argument, struct event_error *failure);

/* Records the error, if there is one. */
void failures_record_survived(struct event_error *failure);

void failures_escape(const struct event_error *error);

#endif
