#include "queue.h"

#include <stdlib.h>

/* Non-blocking, so that it neither waits for the program's default stream nor holds that up. */
static struct offtrace_queue *create_queue(const struct offtrace_device *device,
					   struct offtrace_error *error)
{
	struct offtrace_queue *queue = host_allocate(sizeof(*queue), error);

	if (queue && device_enter(device, error) &&
	    DRIVER_CALL(error, cuStreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING))
		return queue;
	free(queue);
	return NULL;
}

static struct offtrace_queue *take_idle_queue(struct offtrace_device *device)
{
	struct offtrace_queue *queue;

	/* Another of the parent's threads may have held the lock. */
	if (driver_is_inherited)
		return NULL;
	pthread_mutex_lock(&device->lock);
	queue = device->idle_queues;
	if (queue)
		device->idle_queues = queue->next;
	pthread_mutex_unlock(&device->lock);
	return queue;
}

bool queue_acquire(struct offtrace_device *device, bool timed, struct offtrace_queue **acquired,
		   struct offtrace_error *error)
{
	struct offtrace_queue *queue = take_idle_queue(device) ?: create_queue(device, error);

	if (!queue)
		return false;
	queue->is_timed = timed;
	*acquired = queue;
	return true;
}

void queue_release(struct offtrace_device *device, struct offtrace_queue *queue)
{
	if (driver_is_inherited)
		return;
	staging_discard(&queue->staging);
	timer_restart(&queue->timer);
	pthread_mutex_lock(&device->lock);
	queue->next = device->idle_queues;
	device->idle_queues = queue;
	pthread_mutex_unlock(&device->lock);
}

bool queue_fill_pool(struct offtrace_device *device, uint64_t count, struct offtrace_error *error)
{
	for (uint64_t i = 0; i < count; i++) {
		struct offtrace_queue *queue = create_queue(device, error);

		if (!queue)
			return false;
		queue_release(device, queue);
	}
	return true;
}

bool queue_drain(struct offtrace_queue *queue, struct offtrace_error *error)
{
	if (!DRIVER_CALL(error, cuStreamSynchronize, queue->stream))
		return false;
	staging_deliver(&queue->staging);
	return true;
}

static bool finish(const struct offtrace_device *device, struct offtrace_queue *queue,
		   struct offtrace_error *error)
{
	if (!queue_drain(queue, error))
		return false;
	if (!queue->timer.count && !reduction_is_large(&queue->reduction))
		return true;
	return device_enter(device, error) && timer_collect(&queue->timer, error) &&
	       reduction_trim(&queue->reduction, error);
}

/* A kernel's fault shows in whichever call next waits for it. */
static bool explain_fault(const struct offtrace_queue *queue, struct offtrace_error *error)
{
	if (queue->may_call_host && error->call && !error->out_of_memory && !error->shut_down)
		error_append(error, "the image's printf or assert may be the cause, since offtrace "
				    "has no RPC server: link with -nogpulibc");
	return false;
}

bool queue_wait(struct offtrace_device *device, struct offtrace_queue *queue,
		const struct offtrace_timing **timings, size_t *timing_count,
		struct offtrace_error *error)
{
	bool finished = finish(device, queue, error) || explain_fault(queue, error);

	queue->may_call_host = false;
	*timings = queue->timer.timings;
	*timing_count = finished ? queue->timer.count : 0;
	staging_discard(&queue->staging);
	timer_restart(&queue->timer);
	return finished;
}

bool queue_submit(struct offtrace_device *device, struct offtrace_queue *queue,
		  queue_operation *operation, const void *data, struct offtrace_error *error)
{
	bool finished;

	if (queue)
		return operation(queue, data, error) || explain_fault(queue, error);
	if (!queue_acquire(device, false, &queue, error))
		return false;
	finished = operation(queue, data, error) && finish(device, queue, error);
	queue_release(device, queue);
	return finished;
}
