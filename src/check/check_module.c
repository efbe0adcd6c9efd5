#include "src/check/check_module.h"

#include "src/check/base/bytes.h"
#include "src/check/memory/changes.h"
#include "src/check/memory/host_memory.h"
#include "src/check/memory/page_watch.h"

struct check_runtime runtime;

void *must_allocate(size_t count, size_t size)
{
	return runtime.allocate(count, size);
}

void *must_resize(void *block, size_t count, size_t size)
{
	return runtime.resize(block, count, size);
}

void lock_acquire_contended(struct lock *lock)
{
	runtime.acquire_contended(lock);
}

static void start(const struct check_runtime *calls)
{
	runtime = *calls;
	bytes_start();
	host_memory_start();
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

static const struct offtrace_device_ops *
wrap_device(int32_t number, const struct offtrace_plugin *plugin, struct offtrace_device **handle)
{
	struct layer *layer = layer_new(number, plugin, *handle);
	bool has_queues = plugin->ops->acquire_queue != NULL;

	layer->ops = (struct offtrace_device_ops){
		.allocate = checked_allocate,
		.release = checked_release,
		.copy_to_device = checked_copy_to_device,
		.copy_from_device = checked_copy_from_device,
		.launch = checked_launch,
		.copy_between = plugin->ops->copy_between ? checked_copy_between : NULL,
		.acquire_queue = has_queues ? queue_acquire : NULL,
		.wait = has_queues ? queue_wait : NULL,
		.release_queue = has_queues ? queue_release : NULL,
	};
	*handle = (struct offtrace_device *)(void *)layer;
	return &layer->ops;
}

static void at_fork(enum fork_stage stage)
{
	if (stage == FORK_PREPARE)
		layers_at_fork(stage);
	mirrors_at_fork(stage);
	if (stage == FORK_CHILD)
		watches_after_fork();
	if (stage != FORK_PREPARE)
		layers_at_fork(stage);
}

EXPORT const struct check_module offtrace_check = {start, check_observe, wrap_device, at_fork};
