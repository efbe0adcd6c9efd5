/* Times the operations of one stream with a pair of CUDA events around each. */
#ifndef OFFTRACE_CUDA_TIMER_H
#define OFFTRACE_CUDA_TIMER_H

#include "driver.h"

/* The first pair marks the origin. Further operations take turns with the others. */
#define TIMER_PAIRS 256

/* Zeroed, it is ready for use. Its events and memory stay for the next construct. */
struct timer {
	CUevent pairs[TIMER_PAIRS][2];
	struct offtrace_timing *timings;
	size_t capacity;
	size_t count;	  /* Operations since the last restart. */
	size_t collected; /* Those whose timing is filled in. */
};

bool timer_start(struct timer *timer, CUstream stream, bool is_launch,
		 struct offtrace_error *error);
bool timer_stop(struct timer *timer, CUstream stream, struct offtrace_error *error);
/* Fills in the timings, once the stream is idle. */
bool timer_collect(struct timer *timer, struct offtrace_error *error);
void timer_restart(struct timer *timer);

#endif
