/*
 * --check-data: a layer around each device's memory and work. It learns what the calls mean from
 * the runtime's own events, looks at the bytes, and emits the events of tracepoints/events/check.h.
 */
#ifndef OFFTRACE_CHECK_CHECK_MODULE_H
#define OFFTRACE_CHECK_CHECK_MODULE_H

#include "src/check/memory/layer.h"

/* Follows the runtime's events, to learn which mapping each block and each copy belongs to. */
void check_observe(const struct event *event);

/*
 * The checks need each operation's result before the next begins. So on an asynchronous device the
 * layer waits after every one, and keeps its timing for the runtime's own wait. This waits for what
 * was enqueued at the time `issued`. `queue` may be NULL. Not under the lock.
 */
bool queue_finish(struct layer *layer, struct offtrace_queue *queue, uint64_t issued,
		  struct offtrace_error *error);

/* As in struct offtrace_device_ops, whose `device` is the layer. */
#define DEVICE_OP(name) __typeof__(*((struct offtrace_device_ops *)NULL)->name)
DEVICE_OP(copy_to_device) checked_copy_to_device;
DEVICE_OP(copy_from_device) checked_copy_from_device;
DEVICE_OP(copy_between) checked_copy_between;
DEVICE_OP(launch) checked_launch;
DEVICE_OP(acquire_queue) queue_acquire;
DEVICE_OP(wait) queue_wait;
DEVICE_OP(release_queue) queue_release;

#endif
