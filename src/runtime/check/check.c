#include "src/runtime/check/check.h"

#include "src/runtime/check/bytes.h"
#include "src/runtime/check/changes.h"
#include "src/runtime/check/copy.h"
#include "src/runtime/check/host_memory.h"
#include "src/runtime/check/kernel.h"
#include "src/runtime/check/observer.h"
#include "src/runtime/check/queue.h"
#include "src/runtime/check/watch.h"

void check_start(void)
{
	bytes_start();
	host_memory_start();
	emit_add_observer(check_observe);
}

static bool checked_allocate(struct offtrace_device *device, enum offtrace_memory_kind kind,
			     size_t size, void **memory, struct offtrace_error *error)
{
	const struct block *block = block_allocate(layer_of(device), kind, size, error);

	if (block)
		*memory = (void *)block->section.begin;
	return block != NULL;
}

/* The last look at a block, and at the mappings in it. NULL if the memory is not the layer's. */
static struct block *block_retire(struct layer *layer, const void *memory)
{
	struct block *block = block_at(layer, (uintptr_t)memory);
	struct mirror *mirror;

	if (!block)
		return NULL;
	watches_cancel(block);
	block_check_bounds(block);
	while ((mirror = mirror_on_device(layer, block->whole))) {
		changes_report_unfetched(mirror);
		mirror_free(mirror);
	}
	block_remove(block);
	return block;
}

static bool checked_release(struct offtrace_device *device, enum offtrace_memory_kind kind,
			    void *memory, struct offtrace_error *error)
{
	struct layer *layer = layer_of(device);

	layers_lock();

	struct block *block = block_retire(layer, memory);

	layers_unlock();
	return block ? block_free(block, kind, error)
		     : layer->inner_ops->release(layer->inner, kind, memory, error);
}

void check_wrap_device(struct device *device)
{
	struct layer *layer = layer_new(device);
	bool has_queues = device->ops->acquire_queue != NULL;

	layer->ops = (struct offtrace_device_ops){
		.allocate = checked_allocate,
		.release = checked_release,
		.copy_to_device = checked_copy_to_device,
		.copy_from_device = checked_copy_from_device,
		.launch = checked_launch,
		.copy_between = device->ops->copy_between ? checked_copy_between : NULL,
		.acquire_queue = has_queues ? queue_acquire : NULL,
		.wait = has_queues ? queue_wait : NULL,
		.release_queue = has_queues ? queue_release : NULL,
	};
	device->ops = &layer->ops;
	device->handle = (struct offtrace_device *)(void *)layer;
}

void check_at_fork(enum fork_stage stage)
{
	if (stage == FORK_PREPARE)
		layers_at_fork(stage);
	mirrors_at_fork(stage);
	if (stage == FORK_CHILD)
		watches_after_fork();
	if (stage != FORK_PREPARE)
		layers_at_fork(stage);
}
