/*
 * Times the operations of one stream with CUDA events around each. An event costs the GPU
 * microseconds, so operations that are queued back to back share the one between them.
 */
#ifndef OFFTRACE_CUDA_TIMER_H
#define OFFTRACE_CUDA_TIMER_H

#include "driver.h"

/* The first pair marks the origin. Further operations take turns with the others. */
#define TIMER_PAIRS 256

/* Zeroed, it is ready for use. Its events and memory stay for the next construct. */
struct timer {
	struct event_pair {
		CUevent begin;
		CUevent end;
		CUevent begins_at; /* `begin`, or the previous pair's `end`. */
	} pairs[TIMER_PAIRS];
	uint64_t stopped_at; /* On the host's clock; 0 if the next operation needs its own event. */
	struct offtrace_timing *timings;
	size_t capacity;
	size_t count;	  /* Operations since the last restart. */
	size_t collected; /* Those whose timing is filled in. */
};

bool timer_start(struct timer *timer, CUstream stream, bool is_launch,
		 struct offtrace_error *error);
bool timer_stop(struct timer *timer, CUstream stream, struct offtrace_error *error);
/* Says that something untimed has been queued since the last stop. */
void timer_note_gap(struct timer *timer);
/* Fills in the timings, once the stream is idle. */
bool timer_collect(struct timer *timer, struct offtrace_error *error);
void timer_restart(struct timer *timer);

#endif
