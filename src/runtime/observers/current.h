/* The observers read from the calling thread's construct what no event carries. */
#ifndef OFFTRACE_OBSERVERS_CURRENT_H
#define OFFTRACE_OBSERVERS_CURRENT_H

#include "src/runtime/construct.h"

/* NULL outside a construct. Every event of a map item, a copy or a launch is inside one. */
static inline struct construct *current(void)
{
	return thread_self()->construct;
}

static inline int32_t current_device(void)
{
	return current()->device_number;
}

/* Whether it is a directive with map clauses, as opposed to interop or a routine. */
static inline bool current_has_clauses(void)
{
	return current() && current()->kind <= CONSTRUCT_update;
}

#endif
