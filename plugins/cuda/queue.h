/* A stream with what its operations need. Each device keeps a pool of them, which only grows. */
#ifndef OFFTRACE_CUDA_QUEUE_H
#define OFFTRACE_CUDA_QUEUE_H

#include "device.h"
#include "reduction.h"
#include "staging.h"
#include "timer.h"

struct offtrace_queue {
	struct offtrace_queue *next;
	CUstream stream;
	bool is_timed;
	bool may_call_host; /* A kernel that is in flight. */
	struct reduction reduction;
	struct staging staging;
	struct timer timer;
};

/* Adds idle queues to the pool. */
bool queue_fill_pool(struct offtrace_device *device, uint64_t count, struct offtrace_error *error);

bool queue_acquire(struct offtrace_device *device, bool timed, struct offtrace_queue **acquired,
		   struct offtrace_error *error);
bool queue_wait(struct offtrace_device *device, struct offtrace_queue *queue,
		const struct offtrace_timing **timings, size_t *timing_count,
		struct offtrace_error *error);
void queue_release(struct offtrace_device *device, struct offtrace_queue *queue);

/* Queues one copy or launch. */
typedef bool queue_operation(struct offtrace_queue *queue, const void *data,
			     struct offtrace_error *error);

/* With a NULL `queue` it borrows one, and waits. */
bool queue_submit(struct offtrace_device *device, struct offtrace_queue *queue,
		  queue_operation *operation, const void *data, struct offtrace_error *error);

/* For operations: these two enclose the driver call that the device's time is wanted for. */
static inline bool queue_start_clock(struct offtrace_queue *queue, bool is_launch,
				     struct offtrace_error *error)
{
	return !queue->is_timed || timer_start(&queue->timer, queue->stream, is_launch, error);
}

static inline bool queue_stop_clock(struct offtrace_queue *queue, struct offtrace_error *error)
{
	return !queue->is_timed || timer_stop(&queue->timer, queue->stream, error);
}

/* For operations: finishes everything queued so far, so that the host's memory is up to date. */
bool queue_drain(struct offtrace_queue *queue, struct offtrace_error *error);

#endif
