#include "src/check/check_module.h"

#include <stdlib.h>

/* It stands beside the device's queue, which interop objects must get unwrapped. */
struct timed_queue {
	struct range address;
	uint64_t first_issued;
	struct offtrace_timing *timings;
	size_t count, capacity;
};

static struct timed_queue *timed_queue_find(struct layer *layer, struct offtrace_queue *queue)
{
	layers_lock();

	struct range *found = range_set_find(&layer->timed_queues, range_at((uintptr_t)queue, 1));

	layers_unlock();
	return OWNER(found, struct timed_queue, address);
}

static void timed_queue_add(struct timed_queue *timed, struct offtrace_timing timing,
			    uint64_t issued)
{
	if (timed->count == timed->capacity) {
		timed->capacity = 2 * timed->capacity + 8;
		timed->timings = must_resize(timed->timings, timed->capacity, sizeof(timing));
	}
	if (!timed->count)
		timed->first_issued = issued;
	timing.start += issued - timed->first_issued;
	timed->timings[timed->count++] = timing;
}

bool queue_finish(struct layer *layer, struct offtrace_queue *queue, uint64_t issued,
		  struct offtrace_error *error)
{
	const struct offtrace_timing *timings = NULL;
	size_t count = 0;

	if (queue && !layer->inner_ops->wait(layer->inner, queue, &timings, &count, error))
		return false;

	struct timed_queue *timed = count ? timed_queue_find(layer, queue) : NULL;

	for (size_t index = 0; timed && index < count; index++)
		timed_queue_add(timed, timings[index], issued);
	return true;
}

bool queue_acquire(struct offtrace_device *device, bool timed, struct offtrace_queue **queue,
		   struct offtrace_error *error)
{
	struct layer *layer = layer_of(device);

	if (!layer->inner_ops->acquire_queue(layer->inner, timed, queue, error))
		return false;
	if (timed) {
		struct timed_queue *record = must_allocate(1, sizeof(*record));

		record->address = range_at((uintptr_t)*queue, 1);
		layers_lock();
		range_set_add(&layer->timed_queues, &record->address);
		layers_unlock();
	}
	return true;
}

bool queue_wait(struct offtrace_device *device, struct offtrace_queue *queue,
		const struct offtrace_timing **timings, size_t *timing_count,
		struct offtrace_error *error)
{
	struct layer *layer = layer_of(device);
	struct timed_queue *timed = timed_queue_find(layer, queue);

	if (!layer->inner_ops->wait(layer->inner, queue, timings, timing_count, error))
		return false;
	if (timed) {
		*timings = timed->timings;
		*timing_count = timed->count;
		timed->count = 0;
	}
	return true;
}

void queue_release(struct offtrace_device *device, struct offtrace_queue *queue)
{
	struct layer *layer = layer_of(device);
	struct timed_queue *timed = timed_queue_find(layer, queue);

	if (timed) {
		layers_lock();
		range_set_remove(&layer->timed_queues, &timed->address);
		layers_unlock();
		free(timed->timings);
		free(timed);
	}
	layer->inner_ops->release_queue(layer->inner, queue);
}
