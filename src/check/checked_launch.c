#include "src/check/check_module.h"

#include <stdlib.h>

#include "src/check/base/poison.h"
#include "src/check/memory/changes.h"
#include "src/check/memory/page_watch.h"
#include "src/check/pointers.h"

/* A mapper can name a hundred thousand. The rest are checked as they are freed. */
#define NAMED_LIMIT 32

/* A kernel reaches more than its construct names, through pointers and globals. */
#define UNNAMED_LIMIT 8

/* How many accesses a watch follows: all of a page of bytes, of a page of ints, or a few. */
#define MANY_STEPS 4200
#define PAGE_OF_STEPS 1100
#define FEW_STEPS 64
#define SMALL_BLOCK (8 * PAGE)

struct kernel_run {
	struct layer *layer;
	struct launch_site launch_site;
	struct named_items items;
	/* The device addresses that it is given. Another thread may free what they lie in. */
	uintptr_t named[NAMED_LIMIT];
	size_t named_count;
	struct member_pointers members;
};

static bool run_names(const struct kernel_run *run, uintptr_t address)
{
	for (size_t index = 0; index < run->named_count; index++)
		if (run->named[index] == address)
			return true;
	return false;
}

static void run_add_named(struct kernel_run *run, uintptr_t address)
{
	if (run->named_count < NAMED_LIMIT && !run_names(run, address))
		run->named[run->named_count++] = address;
}

static void run_find_named(struct kernel_run *run, const struct offtrace_launch *launch)
{
	for (uint32_t index = launch->has_environment; index < launch->argument_count; index++) {
		const struct block *block = block_at(run->layer, launch->arguments[index]);

		if (block && range_holds(block->section, launch->arguments[index]))
			run_add_named(run, block->section.begin);
	}
	for (size_t index = 0; index < run->items.count && run->named_count < NAMED_LIMIT;
	     index++) {
		const struct mirror *mirror = mirror_by_id(run->items.list[index].mapping);

		if (mirror)
			run_add_named(run, mirror->device.begin);
	}
}

static uint64_t run_count(const struct kernel_run *run, uint64_t data, enum occasion_kind kind)
{
	return occasion_count(run->launch_site.kernel, data, kind);
}

static uint64_t mirror_origin(const struct mirror *mirror)
{
	return mirror->block ? block_origin(mirror->block) : mirror->host.begin;
}

static bool run_watch(struct kernel_run *run, enum watch_kind kind, void *subject,
		      struct range bytes, int steps)
{
	return watch_start(
		(struct watch_order){kind, subject, bytes, steps, run, run->launch_site});
}

/* Writes to the red zones show by themselves, so this is for reads, in a kernel's first run. */
static void run_watch_bounds(struct kernel_run *run, struct block *block)
{
	struct range before = {block->whole.begin, block->section.begin};
	struct range after = {block->section.end, block->whole.end};
	bool is_small = range_size(block->section) <= 2 * PAGE;

	if (!block->guard || run_count(run, block_origin(block), OCCASION_BOUNDS) > 1)
		return;
	if (range_size(before))
		run_watch(run, WATCH_BOUNDS, block, before, is_small ? PAGE_OF_STEPS : FEW_STEPS);
	if (range_size(after))
		run_watch(run, WATCH_BOUNDS, block, after, is_small ? MANY_STEPS : PAGE_OF_STEPS);
}

static int unwritten_steps(const struct block *block, struct range span, uint64_t occasion)
{
	if (occasion > 3)
		return FEW_STEPS;
	if (range_size(span) <= SMALL_BLOCK)
		return MANY_STEPS;
	return range_size(span) < range_size(block->section) ? PAGE_OF_STEPS : FEW_STEPS;
}

static void run_watch_unwritten(struct kernel_run *run, struct block *block)
{
	if (!block->guard || !block->is_unwritten || range_size(block->section) < POISON_WORD)
		return;

	uint64_t occasion = run_count(run, block_origin(block), OCCASION_UNWRITTEN);

	if (!occasion_is_sampled(occasion))
		return;

	struct range span =
		poison_span((const char *)block->section.begin, range_size(block->section));

	if (range_size(span))
		run_watch(run, WATCH_UNWRITTEN, block,
			  range_at(block->section.begin + span.begin, range_size(span)),
			  unwritten_steps(block, span, occasion));
	else
		block_set_written(block);
}

/* Where nobody saw what became of the stale bytes, they cannot be held against a later kernel. */
static void stale_conclude(void *context, struct mirror *mirror, enum stale_use use)
{
	const struct kernel_run *run = context;
	struct range span = marks_span(&mirror->stale, mirror_offsets(mirror));

	if (range_size(span) && (use == STALE_read || run_names(run, mirror->device.begin)))
		EMIT(stale_launch, .mapping = mirror->id.begin, .offset = span.begin,
		     .size = range_size(span), .use = use,
		     .device_changed = !mirror->has_plain_change,
		     .inexact_pages = mirror->inexact_chunks);
	if (use != STALE_unread && use != STALE_read)
		marks_clear(&mirror->stale, span);
}

/* The pages of an unguarded block hold the program's heap too. */
static bool mirror_can_be_watched(const struct mirror *mirror)
{
	const struct block *block = block_at(mirror->layer, mirror->device.begin);

	return (mirror->image && mirror->layer->is_host) || (block && block->guard);
}

static void run_watch_stale(struct kernel_run *run, struct mirror *mirror)
{
	struct range span = changes_still_stale(mirror);

	if (!range_size(span)) {
		mirror_set_stale(mirror, false);
		return;
	}

	uint64_t occasion = run_count(run, mirror_origin(mirror), OCCASION_STALE);

	if (mirror_can_be_watched(mirror) &&
	    run_watch(run, WATCH_STALE, mirror,
		      range_at(mirror->device.begin + span.begin, range_size(span)),
		      occasion_is_sampled(occasion) ? 2 * MANY_STEPS : FEW_STEPS))
		return;
	if (run_names(run, mirror->device.begin))
		stale_conclude(run, mirror, STALE_unwatched);
}

static void run_watch_unnamed(struct kernel_run *run)
{
	struct block *block = TAILQ_FIRST(&run->layer->unwritten_blocks);
	struct mirror *mirror = TAILQ_FIRST(&run->layer->stale_mirrors);

	for (int count = 0; block && count < UNNAMED_LIMIT; count++) {
		struct block *next = TAILQ_NEXT(block, unwritten_link);

		if (!run_names(run, block->section.begin))
			run_watch_unwritten(run, block);
		block = next;
	}
	for (int count = 0; mirror && count < UNNAMED_LIMIT; count++) {
		struct mirror *next = TAILQ_NEXT(mirror, stale_link);

		if (!run_names(run, mirror->device.begin))
			run_watch_stale(run, mirror);
		mirror = next;
	}
}

static void run_find_pointers(struct kernel_run *run, struct mirror *mirror,
			      const struct block *block)
{
	struct holder holder =
		mirror ? (struct holder){mirror->device, mirror->id.begin, mirror->variable, 0}
		       : (struct holder){block->section, 0, block->identity.variable, 0};
	uint64_t origin = mirror ? mirror_origin(mirror) : block_origin(block);

	if (!occasion_is_sampled(run_count(run, origin, OCCASION_POINTERS)))
		return;
	pointers_find_members(run->layer, holder, &run->items, &run->members);
	if (mirror)
		pointers_mark_attached(mirror);
}

static void run_prepare_named(struct kernel_run *run, uintptr_t address)
{
	struct mirror *mirror = mirror_on_device(run->layer, range_at(address, 1));
	struct block *block = block_at(run->layer, address);

	if (mirror || block)
		run_find_pointers(run, mirror, block);
	if (block) {
		block->last_launch = run->launch_site;
		run_watch_unwritten(run, block);
		run_watch_bounds(run, block);
	}
	if (mirror && mirror->is_stale)
		run_watch_stale(run, mirror);
}

static void run_prepare(struct kernel_run *run, const struct offtrace_launch *launch)
{
	layers_lock();
	run->layer->activity++;
	run->layer->latest_launch = run->launch_site;
	if (run->layer->is_host)
		trap_begin(watch_handle_fault);
	run_find_named(run, launch);
	pointers_report_items(run->layer, &run->items);

	bool seeks_pointers = occasion_is_sampled(run_count(run, 0, OCCASION_POINTERS));

	if (seeks_pointers)
		pointers_find_named_members(run->layer, &run->items, &run->members);
	for (size_t index = 0; index < run->named_count; index++)
		run_prepare_named(run, run->named[index]);
	if (run->layer->is_host)
		run_watch_unnamed(run);
	layers_unlock();
	if (seeks_pointers)
		pointers_report_arguments(run->layer, &run->items);
}

/* On a GPU each look at the red zones is two more copies. */
static void run_check_bounds(const struct kernel_run *run, struct block *block)
{
	if (run->layer->is_host ||
	    occasion_is_sampled(run_count(run, block_origin(block), OCCASION_BOUNDS)))
		block_check_bounds(block);
}

static void run_conclude(struct kernel_run *run)
{
	layers_lock();
	run->layer->activity++;
	watches_end(run, stale_conclude);
	pointers_report_members(run->layer, &run->members);
	for (size_t index = 0; index < run->named_count; index++) {
		struct block *block = block_at(run->layer, run->named[index]);

		if (block)
			run_check_bounds(run, block);
	}
	if (run->layer->is_host)
		trap_end();
	layers_unlock();
}

bool checked_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		    struct offtrace_launch *launch, struct offtrace_error *error)
{
	struct layer *layer = layer_of(device);
	/* The items are taken, because a kernel on the host device may call the runtime. */
	struct kernel_run run = {
		.layer = layer, .launch_site = intent.launch_site, .items = intent.items};

	intent.items = (struct named_items){0};
	run_prepare(&run, launch);

	uint64_t issued = clock_now();
	bool is_done = layer->inner_ops->launch(layer->inner, queue, launch, error) &&
		       queue_finish(layer, queue, issued, error);

	run_conclude(&run);
	free(run.items.list);
	return is_done;
}
