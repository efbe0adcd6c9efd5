#include "src/check/check_module.h"

#include <stdlib.h>

#include "src/check/base/poison.h"
#include "src/check/base/sampling.h"
#include "src/check/exact/code_map.h"
#include "src/check/exact_depth.h"
#include "src/check/memory/freed_blocks.h"
#include "src/check/pointers/pointer_uses.h"
#include "src/check/updates.h"
#include "src/check/watch/page_watch.h"

/* A kernel may reach more than is found. */
#define UNREACHED_LIMIT 8

/* How many accesses a watch follows: all of a page of bytes, of a page of ints, or a few. */
#define MANY_STEPS 4200
#define PAGE_OF_STEPS 1100
#define FEW_STEPS 64
#define SMALL_BLOCK (8 * PAGE)

/* A block that each run of a construct makes anew counts as the same one. */
static uint64_t launch_count(const struct launch *launch, const struct block *block,
			     enum occasion_kind kind)
{
	const uint64_t instance = block->identity.mapping ?: block->section.begin;

	return occasion_count(launch->site.kernel,
			      block_origin(block) + (block->is_lasting ? instance : 0), kind);
}

static bool launch_samples(const struct launch *launch, const struct block *block,
			   enum occasion_kind kind)
{
	const bool is_sampled = occasion_is_sampled(launch_count(launch, block, kind));

	if (!is_sampled)
		sampling_admit(BLIND_repeats, 0, 0, 0);
	return is_sampled;
}

static void watch_block(struct launch *launch, enum watch_kind kind, struct block *block,
			struct range bytes, int steps)
{
	if (range_size(bytes))
		watch_start((struct watch_order){kind, block, bytes, steps, launch, launch->site},
			    block);
}

/* Writes to the red zones show by themselves, so this is for reads, in a kernel's first run. */
static void watch_bounds(struct launch *launch, struct block *block)
{
	struct range before = {block->whole.begin, block->section.begin};
	struct range after = {block->section.end, block->whole.end};
	bool is_small = range_size(block->section) <= 2 * PAGE;

	if (!block->guard || launch_count(launch, block, OCCASION_BOUNDS) > 1)
		return;
	watch_block(launch, WATCH_BOUNDS, block, before, is_small ? PAGE_OF_STEPS : FEW_STEPS);
	watch_block(launch, WATCH_BOUNDS, block, after, is_small ? MANY_STEPS : PAGE_OF_STEPS);
}

static int unwritten_steps(const struct block *block, struct range span, uint64_t occasion)
{
	if (occasion > 3)
		return FEW_STEPS;
	if (range_size(span) <= SMALL_BLOCK)
		return MANY_STEPS;
	return range_size(span) < range_size(block->section) ? PAGE_OF_STEPS : FEW_STEPS;
}

static void watch_unwritten(struct launch *launch, struct block *block)
{
	if (!block->guard || !block->is_unwritten || range_size(block->section) < POISON_WORD)
		return;

	const uint64_t occasion = launch_count(launch, block, OCCASION_UNWRITTEN);

	if (!occasion_is_sampled(occasion) && !(block->is_lasting && sampling_has_plenty())) {
		block_admit(block, BLIND_launches);
		return;
	}

	const struct range span =
		poison_span((const char *)block->section.begin, range_size(block->section));

	if (!range_size(span))
		block_set_written(block);
	watch_block(launch, WATCH_UNWRITTEN, block,
		    range_at(block->section.begin + span.begin, range_size(span)),
		    unwritten_steps(block, span, occasion));
}

static uint64_t block_reached_at(const struct block *block)
{
	const struct mirror *mirror = mirror_on_device(block->layer, block->section);

	return mirror ? mirror->reached_at : block->reached_at;
}

static void watch_unreached(struct launch *launch)
{
	const struct layer *layer = launch->reach.layer;
	struct block *block = TAILQ_FIRST(&layer->unwritten_blocks);

	for (int count = 0; block && count < UNREACHED_LIMIT; count++) {
		struct block *next = TAILQ_NEXT(block, unwritten_link);

		if (block_reached_at(block) != layer->activity &&
		    occasion_is_sampled(launch_count(launch, block, OCCASION_UNREACHED)))
			watch_unwritten(launch, block);
		block = next;
	}
}

static void watch_blocks(struct launch *launch)
{
	FOR_EACH_REACHED(reached, &launch->reach) {
		struct block *block = block_at(launch->reach.layer, reached->address);

		if (block)
			watch_unwritten(launch, block);
		if (block && reached->is_direct)
			watch_bounds(launch, block);
	}
	watch_unreached(launch);
}

static void find_members(struct launch *launch, const struct reached *reached,
			 struct suspects *suspects)
{
	struct layer *layer = launch->reach.layer;
	struct mirror *mirror = reached_mirror(&launch->reach, reached);
	struct block *block = block_at(layer, reached->address);

	if (block)
		block->last_launch = launch->site;
	if (block ? !launch_samples(launch, block, OCCASION_POINTERS)
		  : !occasion_is_sampled(occasion_count(launch->site.kernel, reached->address,
							OCCASION_POINTERS)))
		return;
	if (mirror) {
		suspects_add_members(
			suspects, layer,
			(struct holder){mirror->device, mirror->id.begin, mirror->variable, 0});
		suspects_mark_attached(mirror);
	} else if (block) {
		suspects_add_members(
			suspects, layer,
			(struct holder){block->section, 0, block->identity.variable, 0});
	}
}

static void find_pointers(struct launch *launch, bool is_sampled, struct suspects *suspects)
{
	struct mirror *global;

	suspects_add_items(suspects, launch);
	if (is_sampled) {
		suspects_add_arguments(suspects, launch);
		suspects_add_named_members(suspects, launch);
	}
	FOR_EACH_REACHED(reached, &launch->reach)
		if (reached->is_direct)
			find_members(launch, reached, suspects);
	if (is_sampled)
		TAILQ_FOREACH(global, &launch->reach.layer->globals, global_link)
			suspects_add_global(suspects, global);
}

/* This gives a use its name; and where a freed block cannot be closed, it is all that shows. */
static void report_freed_arguments(const struct launch *launch, const struct layer *layer)
{
	uint32_t type;
	uintptr_t base;

	for (size_t index = 0; runtime.read_item(index, &type, &base); index++) {
		if (!(type & MAP_PARAM))
			continue;
		layers_lock();

		const struct block *block = freed_block_at(base);
		struct event_bad_address event = block && block->is_exposed
							 ? block_describe(block, base)
							 : (struct event_bad_address){0};

		layers_unlock();
		if (!event.block)
			continue;
		event.use = USE_argument;
		event.site = launch->site.site;
		event.device = layer->number;
		event.argument = runtime.variable_of_item(index);
		event.unsure = true;
		runtime.emit(&event.header);
	}
}

static void launch_prepare(struct launch *launch, struct layer *layer,
			   const struct offtrace_launch *call, struct suspects *suspects)
{
	layers_lock();

	const uint64_t start = clock_now();
	const bool seeks_pointers =
		occasion_is_sampled(occasion_count(launch->site.kernel, 0, OCCASION_POINTERS));

	layer->activity++;
	layer->latest_launch = launch->site;
	launch->reach = reach_find(layer, call, &launch->items);
	find_pointers(launch, seeks_pointers, suspects);
	if (layer->is_host)
		pointer_uses_judge(suspects, launch, call);
	updates_compare_before(launch);
	if (!layer->is_host) {
		sampling_admit(BLIND_opaque_device, 0, 0, 0);
	} else if (!is_exact) {
		watches_prepare();
		watch_blocks(launch);
	}
	(is_exact ? exact_before_kernel : updates_watch)(launch);
	sampling_charge(start);
	layers_unlock();
	if (seeks_pointers && layer->is_host)
		report_freed_arguments(launch, layer);
	suspects_announce(suspects, launch);
}

static bool launch_run(struct layer *layer, struct offtrace_queue *queue,
		       struct offtrace_launch *call, struct suspects *suspects,
		       struct offtrace_error *error)
{
	const struct call_watches watches =
		layer->is_host ? call_watches_start(suspects) : (struct call_watches){0};
	const uint64_t issued = clock_now();
	const bool is_done = layer->inner_ops->launch(layer->inner, queue, call, error) &&
			     queue_finish(layer, queue, issued, error);

	call_watches_end(&watches);
	return is_done;
}

static void launch_conclude(struct launch *launch)
{
	struct layer *layer = launch->reach.layer;

	layers_lock();

	const uint64_t start = clock_now();

	layer->activity++;
	(is_exact ? exact_after_kernel : updates_conclude)(launch);
	FOR_EACH_REACHED(reached, &launch->reach) {
		struct block *block = block_at(layer, reached->address);

		/* On a GPU each look at the red zones is two more copies. */
		if (block && reached->is_direct &&
		    (layer->is_host || launch_samples(launch, block, OCCASION_BOUNDS)))
			block_check_bounds(block);
	}
	sampling_charge(start);
	layers_unlock();
	watches_emit_statements(layer->number);
}

bool checked_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		    struct offtrace_launch *call, struct offtrace_error *error)
{
	struct layer *layer = layer_of(device);
	/* The items are taken, because a kernel on the host device may call the runtime. */
	struct launch launch = {.site = intent.launch_site,
				.items = intent.items,
				.task = preload ? preload->current_task() : 0};
	struct suspects suspects = {0};

	intent.items = (struct named_items){0};
	if (is_exact && layer->is_host)
		code_map_add_image(
			(const void *)runtime
				.find_kernel_code(launch.site.kernel, layer->number, call)
				.entry,
			launch.site.kernel, layer->number);
	launch_prepare(&launch, layer, call, &suspects);

	const bool is_done = launch_run(layer, queue, call, &suspects, error);

	launch_conclude(&launch);
	suspects_conclude(&suspects, &launch);
	free(launch.reach.list);
	free(launch.items.list);
	return is_done;
}
