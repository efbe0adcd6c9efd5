#include "timer.h"

#include <stdlib.h>

#include "src/util/clock.h"

/* The most idle time, in nanoseconds, that a shared event can add to an operation. */
enum {
	BACK_TO_BACK = 3000
};

static struct event_pair *pair_of(struct timer *timer, size_t operation)
{
	return &timer->pairs[operation ? 1 + (operation - 1) % (TIMER_PAIRS - 1) : 0];
}

static bool record(CUevent *event, CUstream stream, struct offtrace_error *error)
{
	return (*event || DRIVER_CALL(error, cuEventCreate, event, CU_EVENT_DEFAULT)) &&
	       DRIVER_CALL(error, cuEventRecord, *event, stream);
}

static bool measure(CUevent from, CUevent to, uint64_t *nanoseconds, struct offtrace_error *error)
{
	float milliseconds = 0;

	if (from != to && !DRIVER_CALL(error, cuEventElapsedTime, &milliseconds, from, to))
		return false;
	*nanoseconds = milliseconds > 0 ? (uint64_t)(milliseconds * 1e6 + 0.5) : 0;
	return true;
}

bool timer_collect(struct timer *timer, struct offtrace_error *error)
{
	timer_note_gap(timer);
	for (; timer->collected < timer->count; timer->collected++) {
		struct offtrace_timing *timing = &timer->timings[timer->collected];
		const struct event_pair *pair = pair_of(timer, timer->collected);

		if (!measure(timer->pairs[0].begin, pair->begins_at, &timing->start, error) ||
		    !measure(pair->begins_at, pair->end, &timing->duration, error))
			return false;
	}
	return true;
}

static bool reserve_timing(struct timer *timer, struct offtrace_error *error)
{
	size_t capacity = 2 * timer->capacity + 16;
	struct offtrace_timing *timings;

	if (timer->count < timer->capacity)
		return true;
	timings = reallocarray(timer->timings, capacity, sizeof(*timings));
	if (!timings)
		return error_set(error, "the host is out of memory");
	timer->timings = timings;
	timer->capacity = capacity;
	return true;
}

/* A mapper can queue a hundred thousand copies, which must not cost two events each. */
static bool reserve_pair(struct timer *timer, CUstream stream, struct offtrace_error *error)
{
	return timer->count - timer->collected < TIMER_PAIRS - 1 ||
	       (DRIVER_CALL(error, cuStreamSynchronize, stream) && timer_collect(timer, error));
}

bool timer_start(struct timer *timer, CUstream stream, bool is_launch, struct offtrace_error *error)
{
	struct event_pair *pair = pair_of(timer, timer->count);

	if (!reserve_timing(timer, error) || !reserve_pair(timer, stream, error))
		return false;
	timer->timings[timer->count].is_launch = is_launch;
	if (timer->stopped_at && clock_now() - timer->stopped_at < BACK_TO_BACK) {
		pair->begins_at = pair_of(timer, timer->count - 1)->end;
		return true;
	}
	if (!record(&pair->begin, stream, error))
		return false;
	pair->begins_at = pair->begin;
	return true;
}

bool timer_stop(struct timer *timer, CUstream stream, struct offtrace_error *error)
{
	if (!record(&pair_of(timer, timer->count)->end, stream, error))
		return false;
	timer->count++;
	timer->stopped_at = clock_now();
	return true;
}

void timer_note_gap(struct timer *timer)
{
	timer->stopped_at = 0;
}

void timer_restart(struct timer *timer)
{
	timer_note_gap(timer);
	timer->count = 0;
	timer->collected = 0;
}
