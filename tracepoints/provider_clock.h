/*
 * Keeps the time that LTTng reads for an event. A second reading would cost a tenth of a small
 * region.
 */
#ifndef OFFTRACE_PROVIDER_CLOCK_H
#define OFFTRACE_PROVIDER_CLOCK_H

#include <stdint.h>

/* Of the thread's latest event, in nanoseconds. */
extern __thread uint64_t event_time
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/*
 * LTTng's clock stays the same. If the user has given it another, it refuses and the time stays 0.
 */
void event_time_start(void);

#endif
