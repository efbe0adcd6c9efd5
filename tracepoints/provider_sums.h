/* Adds this process's events to the sums of site_sums.h. */
#ifndef OFFTRACE_PROVIDER_SUMS_H
#define OFFTRACE_PROVIDER_SUMS_H

#include "tracepoints/site_sums.h"

/* The copy that lasts until the thread's next event, or NULL. */
extern __thread struct site_sum *sums_open_copy
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

void sums_add_event(const struct event *header);

/* Once the event is written. `type` is a constant, so that most events come to one test. */
static inline void sums_take(enum event_type type, const struct event *event)
{
	switch (type) {
	case EVENT_process_start:
	case EVENT_state_begin:
	case EVENT_construct_begin:
	case EVENT_construct_end:
	case EVENT_launch_begin:
	case EVENT_launch_end:
	case EVENT_wait_begin:
	case EVENT_wait_end:
	case EVENT_map_create:
	case EVENT_transfer:
	case EVENT_memory_allocate:
	case EVENT_memory_free:
		sums_add_event(event);
		break;
	default:
		if (sums_open_copy)
			sums_add_event(event);
	}
}

#endif
