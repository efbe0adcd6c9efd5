/*
 * The checks need each operation's result before the next begins. So on an asynchronous device the
 * layer waits after every one, and keeps its timing for the runtime's own wait.
 */
#ifndef OFFTRACE_CHECK_QUEUE_H
#define OFFTRACE_CHECK_QUEUE_H

#include "src/runtime/check/layer.h"

/* Waits for what was enqueued at the time `issued`. `queue` may be NULL. Not under the lock. */
bool queue_finish(struct layer *layer, struct offtrace_queue *queue, uint64_t issued,
		  struct offtrace_error *error);

/* As in struct offtrace_device_ops, whose `device` is the layer. */
bool queue_acquire(struct offtrace_device *device, bool timed, struct offtrace_queue **queue,
		   struct offtrace_error *error);
bool queue_wait(struct offtrace_device *device, struct offtrace_queue *queue,
		const struct offtrace_timing **timings, size_t *timing_count,
		struct offtrace_error *error);
void queue_release(struct offtrace_device *device, struct offtrace_queue *queue);

#endif
