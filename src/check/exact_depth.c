#include "src/check/exact_depth.h"

#include <stdlib.h>
#include <valgrind/valgrind.h>

#include "src/check/base/bytes.h"
#include "src/check/base/sampling.h"
#include "src/check/exact/code_map.h"
#include "src/check/exact/data_labels.h"
#include "src/check/exact/unwritten_bytes.h"
#include "src/check/exact/waits.h"
#include "src/check/memory/changes.h"
#include "src/check/memory/outdated.h"
#include "src/check/watch/host_reads.h"
#include "tracepoints/engine_protocol.h"

#pragma weak offtrace_listen_to_waits

/* Memcheck names only a range's first undefined byte, which may be harmless padding. */
#define MESSAGE_PARTS 8

bool is_exact;

static const struct preload_listener *plain_listener;
static atomic_bool has_deferred_labels;

static void label_host(struct mirror *mirror, uint32_t site)
{
	mirror->exact.host_label = label_of_mirror(mirror, LABEL_unfetched, site);
	mirror->exact.has_unlabelled = false;
	mirror->exact.unawaited_task = 0;
	outdated_relabel(mirror, ON_HOST, mirror->exact.host_label);
}

static void fence_host(struct mirror *mirror)
{
	if (!mirror->exact.has_unlabelled)
		outdated_place_fence(mirror, ON_HOST, mirror->exact.host_label);
}

/* Until it waits for a nowait kernel, the host may well mean to read the earlier values. */
static void label_awaited(struct mirror *mirror, bool is_for_dependences)
{
	if (!changes_are_followed(mirror) || !mirror->exact.unawaited_task)
		return;
	/* Which tasks a wait for dependences is for is not known, so it counts for those that have
	 * ended. */
	if (!is_for_dependences && !preload->is_awaited(mirror->exact.unawaited_task)) {
		has_deferred_labels = true;
		return;
	}
	updates_look_at_host(mirror);
	label_host(mirror, mirror->exact.kernel_site);
	fence_host(mirror);
}

/* A kernel's own parallel regions wait for nothing of the host's. */
static void after_wait(bool is_for_dependences)
{
	struct mirror *mirror;

	if (constructs_depth || checks_depth)
		return;
	layers_lock();
	results_after_wait(is_for_dependences);
	if (atomic_exchange(&has_deferred_labels, false))
		LIST_FOREACH(mirror, &all_mirrors, link)
			label_awaited(mirror, is_for_dependences);
	layers_unlock();
}

static void on_new_task(uint64_t task, uintptr_t site)
{
	struct mirror *mirror;

	plain_listener->new_task(task, site);
	/* That has looked at the host, which removes its fences. */
	layers_lock();
	LIST_FOREACH(mirror, &all_mirrors, link)
		if (changes_are_followed(mirror))
			fence_host(mirror);
	layers_unlock();
	results_on_new_task(task, site);
}

static void on_release(struct heap_block block, enum heap_call call, const void *caller)
{
	const struct range addresses = range_at(block.begin, block.size);
	struct mirror *mirror;

	if (checks_depth)
		return;
	results_on_release(addresses);
	layers_lock();
	LIST_FOREACH(mirror, &all_mirrors, link)
		if (range_size(range_common(mirror->host, addresses)))
			outdated_forgive(mirror, ON_HOST, range_within(addresses, mirror->host));
	outdated_forgive_leftovers(addresses);
	layers_unlock();
	plain_listener->release(block, call, caller);
}

static bool is_mapped(struct range addresses)
{
	for (const struct layer *layer = layers_first(); layer; layer = layer->next)
		if (mirror_id_on_host(layer, addresses))
			return true;
	return false;
}

/* A network card or another process may fill the bytes, which memcheck does not see. */
static void before_fill(struct range addresses)
{
	struct mirror *mirror;

	if (!is_mapped(addresses))
		return;
	layers_lock();
	LIST_FOREACH(mirror, &all_mirrors, link)
		if (range_size(range_common(mirror->host, addresses)))
			outdated_forgive(mirror, ON_HOST, range_within(addresses, mirror->host));
	layers_unlock();
}

/* What MPI passes through shared memory reaches no system call. */
static void before_send(struct range addresses, const void *caller)
{
	const size_t step = round_up(range_size(addresses) / MESSAGE_PARTS + 1, MARKS_PER_WORD);

	for (uintptr_t at = addresses.begin; at < addresses.end; at += step) {
		const uint64_t place[] = {(uintptr_t)caller, at, taint_label_count()};

		taint_use(range_common(range_at(at, step), addresses),
			  bytes_hash(place, sizeof(place)));
	}
}

static void on_transfer(uintptr_t begin, size_t size, bool fills, const void *caller)
{
	if (checks_depth || constructs_depth || !taint_label_count())
		return;
	if (fills)
		before_fill(range_at(begin, size));
	else
		before_send(range_at(begin, size), caller);
}

const struct preload_listener *exact_start(const struct preload_listener *plain)
{
	static const struct wait_listener waits = {results_before_task, results_after_task,
						   after_wait, results_around_region};
	static struct preload_listener listener;

	is_exact = getenv(ENGINE_VARIABLE) && RUNNING_ON_VALGRIND && preload &&
		   offtrace_listen_to_waits;
	if (!is_exact)
		return plain;
	plain_listener = plain;
	listener = *plain;
	listener.release = on_release;
	listener.transfer = on_transfer;
	listener.new_task = on_new_task;
	offtrace_listen_to_waits(&waits);
	return &listener;
}

static void on_new_block(int32_t device, uintptr_t address)
{
	const struct layer *layer = layer_by_number(device);

	layers_lock();

	struct block *block = layer ? block_at(layer, address) : NULL;

	if (block && (block->is_unwritten || block->has_red_zones))
		unwritten_taint_block(block);
	layers_unlock();
}

static void on_member(uint64_t mapping)
{
	layers_lock();

	struct mirror *mirror = mirror_by_id(mapping);

	if (mirror)
		mirror->exact.has_members = true;
	layers_unlock();
}

static void on_construct_begin(const struct event_construct_begin *begin)
{
	code_map_update();
	results_on_construct(false);
	/* The runtime itself waits for its dependences. */
	if (begin->kind != CONSTRUCT_interop)
		return;
	layers_lock();
	results_after_wait(true);
	layers_unlock();
}

void exact_observe(const struct event *event)
{
	const union any_event *any = (const union any_event *)event;

	if (event->type == EVENT_construct_begin) {
		on_construct_begin(&any->construct_begin);
	} else if (event->type == EVENT_construct_end && !constructs_depth) {
		results_on_construct(true);
	} else if (event->type == EVENT_memory_allocate) {
		on_new_block(any->memory_allocate.device, any->memory_allocate.address);
	} else if (event->type == EVENT_map_create) {
		on_new_block(intent.device, any->map_create.device_address);
	} else if (event->type == EVENT_map_enter && any->map_enter.type & MAP_MEMBER) {
		on_member(any->map_enter.mapping);
	} else if (event->type == EVENT_image_unload) {
		layers_lock();
		code_map_forget_images();
		layers_unlock();
	}
}

/* Nothing shows what a GPU's kernel reads, so this is only a suspicion, and is raised once. */
static void suspect_stale(struct mirror *mirror, struct range span)
{
	EMIT(stale_launch, .mapping = mirror->id.begin, .offset = span.begin,
	     .size = range_size(span), .use = STALE_unwatched,
	     .without_clause = !mirror->staleness.has_skipped_to);
	marks_clear(&mirror->stale, span);
}

static void label_device(const struct launch *launch, struct reached *reached,
			 struct mirror *mirror)
{
	if (launch->task && launch->task < mirror->staleness.since_task)
		return;
	/* Another kernel may be running, and may have overwritten them. */
	if (mirror->is_stale && mirror->exact.running_kernels)
		changes_look_at_device(mirror);
	reached->stale = changes_stale_span(mirror);
	if (!range_size(reached->stale))
		return;
	if (!mirror->layer->is_host) {
		suspect_stale(mirror, reached->stale);
		return;
	}

	const uint32_t label = label_of_mirror(mirror, LABEL_stale, launch->site.site);

	outdated_relabel(mirror, ON_DEVICE, label);
	outdated_place_fence(mirror, ON_DEVICE, label);
}

void exact_before_kernel(struct launch *launch)
{
	FOR_EACH_REACHED(reached, &launch->reach) {
		struct mirror *mirror = reached_mirror(&launch->reach, reached);
		struct block *block = block_at(launch->reach.layer, reached->address);

		if (block && !(mirror && mirror->exact.running_kernels))
			unwritten_before_kernel(block, launch->site.site);
		if (!changes_are_followed(mirror))
			continue;
		label_device(launch, reached, mirror);
		mirror->exact.running_kernels++;
	}
}

static void find_kernels_changes(const struct launch *launch, struct mirror *mirror)
{
	const bool is_awaited = preload->is_awaited(launch->task);
	const uint32_t label = is_awaited
				       ? label_of_mirror(mirror, LABEL_unfetched, launch->site.site)
				       : LABEL_QUIET;

	if (!outdated_look(mirror, ON_DEVICE, label).has_changes)
		return;
	mirror->exact.kernel_site = launch->site.site;
	/* Which member has changed is known only now. */
	mirror->exact.has_unlabelled |= mirror->exact.has_members;
	if (!is_awaited) {
		mirror->exact.unawaited_task = larger(mirror->exact.unawaited_task, launch->task);
		has_deferred_labels = true;
	} else if (mirror->exact.has_unlabelled && !launch->task) {
		updates_look_at_host(mirror);
		label_host(mirror, launch->site.site);
	} else {
		mirror->exact.host_label = label;
	}
}

void exact_after_kernel(struct launch *launch)
{
	FOR_EACH_REACHED(reached, &launch->reach) {
		struct mirror *mirror = reached_mirror(&launch->reach, reached);

		if (!changes_are_followed(mirror))
			continue;
		mirror->exact.running_kernels -= mirror->exact.running_kernels != 0;
		results_allow(mirror->host);
		find_kernels_changes(launch, mirror);
		mirror->is_device_known = true;
		/* A routine's copy of them is not this kernel's read. */
		if (range_size(reached->stale) && !mirror->exact.running_kernels)
			outdated_relabel(mirror, ON_DEVICE, LABEL_QUIET);
		fence_host(mirror);
	}
}

/* To send old values is to reset the device, unless the host has computed something from them. */
static void before_exchange(struct mirror *mirror, struct range offsets)
{
	if (!changes_are_followed(mirror))
		return;
	if (!preload->current_task() && marks_any(&mirror->unfetched, offsets))
		updates_look_at_host(mirror);
	outdated_forgive(mirror, ON_HOST, offsets);
	outdated_forgive(mirror, ON_DEVICE, offsets);
}

void exact_before_copy(struct exact_copy *copy)
{
	struct mirror *mirror = mirror_by_id(copy->mapping);
	const bool is_fetched = copy->direction == DIRECTION_from_device;

	if (!is_fetched)
		outdated_forgive_leftovers(range_at(copy->bytes, range_size(copy->device)));
	if (!mirror)
		return;
	before_exchange(mirror, copy->offsets);
	if (copy->bytes == mirror->host.begin + copy->offsets.begin)
		copy->result =
			result_begin(mirror, copy->offsets, is_fetched, intent.launch_site.site);
}

/* A routine that writes a mapping's device side changes it as a kernel does. */
static void after_routine(struct mirror *mirror)
{
	if (!changes_are_followed(mirror) || preload->current_task() ||
	    mirror->exact.unawaited_task)
		return;
	changes_look_at_device(mirror);
	if (!mirror->exact.has_unlabelled)
		return;
	mirror->exact.kernel_site = intent.launch_site.site;
	updates_look_at_host(mirror);
	label_host(mirror, intent.launch_site.site);
	fence_host(mirror);
}

void exact_after_copy(struct exact_copy *copy)
{
	struct block *block = block_at(copy->layer, copy->device.begin);
	struct mirror *mirror = mirror_by_id(copy->mapping);

	if (copy->direction == DIRECTION_from_device && !copy->layer->is_host)
		taint_clear_range(range_at(copy->bytes, range_size(copy->device)));
	if (copy->direction == DIRECTION_from_device && block)
		unwritten_after_copy(block, copy->device, copy->bytes, intent.launch_site.site);
	if (copy->direction == DIRECTION_to_device && !mirror)
		after_routine(mirror_on_device(copy->layer, copy->device));
	if (copy->result)
		result_end(copy->result);
	else if (changes_are_followed(mirror))
		fence_host(mirror);
}

/* A read after the mapping's end may be meant, so it gets a label of its own. */
void exact_end_mapping(struct mirror *mirror)
{
	if (changes_are_followed(mirror) && mirror->block && !mirror->exact.has_unlabelled &&
	    marks_any(&mirror->unfetched, mirror_offsets(mirror))) {
		outdated_look(mirror, ON_HOST, LABEL_QUIET);
		outdated_relabel(
			mirror, ON_HOST,
			label_of_mirror(mirror, LABEL_discarded, mirror->exact.kernel_site));
	}
	outdated_end(mirror);
}

void exact_in_child(void)
{
	taint_forget_labels();
	code_map_forget_images();
	results_forget_tasks();
}
