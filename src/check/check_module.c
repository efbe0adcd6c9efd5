#include "src/check/check_module.h"

#include <gnu/libc-version.h>

#include "src/check/base/bytes.h"
#include "src/check/exact_depth.h"
#include "src/check/memory/discards.h"
#include "src/check/memory/freed_blocks.h"
#include "src/check/memory/intent.h"
#include "src/check/memory/releases.h"
#include "src/check/traps/instruction.h"
#include "src/check/traps/signals_taken.h"
#include "src/check/updates.h"
#include "src/check/watch/host_reads.h"
#include "src/check/watch/page_watch.h"
#include "src/check/watch/seals.h"

#pragma weak offtrace_preload

struct check_runtime runtime;
const struct preload *preload = &offtrace_preload;
THREAD_LOCAL unsigned checks_depth;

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

static void on_release(struct heap_block block, enum heap_call call, const void *caller)
{
	if (checks_depth)
		return;
	host_reads_cancel(range_at(block.begin, block.size));
	releases_on_release(block, call, caller);
}

static void on_transfer(uintptr_t begin, size_t size, bool fills, const void *caller)
{
	if (size)
		seals_on_transfer(begin, caller);
	host_reads_on_transfer(begin, size, fills, caller);
}

__attribute__((constructor)) static void use_loader(void)
{
	host_reads_prepare();
}

static void start(const struct check_runtime *calls)
{
	seals_set_trap_starter(watches_prepare);
	static const struct preload_listener listener = {on_release, on_transfer,
							 updates_on_new_task, signal_set_action};

	runtime = *calls;
	bytes_start();
	runtime.find_object(gnu_get_libc_version(), &libc_code.begin, &libc_code.end);
	if (preload)
		preload->listen(exact_start(&listener));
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
	seals_remove(block);
	watches_cancel(block);
	block_check_bounds(block);
	while ((mirror = mirror_on_device(layer, block->whole))) {
		watches_cancel(mirror);
		discards_report(mirror);
		if (is_exact)
			exact_end_mapping(mirror);
		mirror_free(mirror);
	}
	block_remove(block);
	return block;
}

static bool free_excess_blocks(struct offtrace_error *error)
{
	struct block *block;

	do {
		layers_lock();
		block = freed_blocks_take_excess();
		if (block)
			seals_remove(block);
		layers_unlock();
	} while (block && block_free(block, error));
	return !block;
}

static bool checked_release(struct offtrace_device *device, enum offtrace_memory_kind kind,
			    void *memory, struct offtrace_error *error)
{
	struct layer *layer = layer_of(device);

	layers_lock();

	struct block *block = block_retire(layer, memory);
	const bool is_held = block && freed_blocks_hold(block, intent.launch_site.site);

	if (is_held)
		seals_add(block);
	layers_unlock();
	if (is_held)
		return free_excess_blocks(error);
	return block ? block_free(block, error)
		     : layer->inner_ops->release(layer->inner, kind, memory, error);
}

static bool find_freed(uintptr_t address, struct event_bad_address *fault)
{
	layers_lock();

	const struct block *block = freed_block_at(address);

	if (block)
		*fault = block_describe(block, address);
	layers_unlock();
	return block != NULL;
}

static void observe(const struct event *event)
{
	check_observe(event);
	seals_observe(event);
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
	host_reads_at_fork(stage);
	watches_at_fork(stage);
	seals_at_fork(stage);
	if (is_exact && stage == FORK_CHILD)
		exact_in_child();
	if (stage != FORK_PREPARE)
		layers_at_fork(stage);
}

EXPORT const struct check_module offtrace_check = {
	start, observe, wrap_device, at_fork, find_freed, seals_expose, releases_follow_block};
