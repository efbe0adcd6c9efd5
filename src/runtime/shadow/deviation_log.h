/* Each deviation of the process once, with how often it came. Under the registry's lock. */
#ifndef OFFTRACE_RUNTIME_SHADOW_DEVIATION_LOG_H
#define OFFTRACE_RUNTIME_SHADOW_DEVIATION_LOG_H

#include "tracepoints/events.h"

/* All that come with one construct's token count as one time. */
void deviation_log_add(const struct event_deviation *event, uint64_t construct);

/* The event counts only if the block has not been freed by the exit. */
void deviation_log_await_free(uintptr_t block, const struct event_deviation *event);
void deviation_log_take_free(uintptr_t block);
bool deviation_log_awaits_frees(void); /* This needs no lock. */

void deviation_log_dump(enum state_cause cause);

#endif
