#include "src/check/check_module.h"

#include <stdlib.h>

#include "src/check/base/sampling.h"
#include "src/check/exact_depth.h"
#include "src/check/memory/discards.h"
#include "src/check/memory/host_memory.h"
#include "src/check/memory/releases.h"
#include "src/check/pointers/suspects.h"
#include "src/check/traps/hazards.h"
#include "src/check/watch/host_reads.h"
#include "src/check/watch/page_watch.h"

__thread struct intent intent;

#define MAPPED_ITEM(item) \
	((struct named_item){.mapping = (item)->mapping, \
			     .host = range_at((item)->host, (item)->size), \
			     .variable = (item)->variable, \
			     .type = (item)->type})

static void intent_add_item(struct named_item item)
{
	struct named_items *items = &intent.items;

	if (intent.kind != CONSTRUCT_target)
		return;
	if (items->count == items->capacity) {
		items->capacity = 2 * items->capacity + 16;
		items->list = must_resize(items->list, items->capacity, sizeof(item));
	}
	items->list[items->count++] = item;
}

static void on_construct_begin(const struct event *event)
{
	const struct event_construct_begin *begin = EVENT_AS(construct_begin, event);

	host_reads_flush();
	constructs_depth++;
	/* No event tells which block's address that routine gives. */
	if (begin->kind == CONSTRUCT_omp_get_mapped_ptr)
		hazards_expose_all();
	intent.kind = begin->kind;
	intent.device = begin->device;
	intent.launch_site = (struct launch_site){begin->site, begin->kernel};
}

static void on_construct_end(const struct event *event)
{
	(void)event;
	constructs_depth -= constructs_depth != 0;
	free(intent.items.list);
	intent.items = (struct named_items){0};
	intent.has_transfer = false;
}

static void on_transfer(const struct event *event)
{
	intent.transfer = *EVENT_AS(transfer, event);
	intent.has_transfer = true;
}

static void on_map_miss(const struct event *event)
{
	const struct event_map_miss *miss = EVENT_AS(map_miss, event);

	/* Of an ATTACH, a member or a pointer's own item, `host` is not what the kernel gets. */
	if (!miss->size && miss->host && miss->reason == MISS_absent &&
	    !(miss->type & (MAP_ATTACH | MAP_RETURN | MAP_POINTER | MAP_NULLIFY | MAP_MEMBER)))
		intent_add_item((struct named_item){
			.pointer = miss->host, .variable = miss->variable, .type = miss->type});
	if (miss->reason == MISS_partly_mapped && miss->type & (MAP_TO | MAP_FROM))
		host_memory_check_section(range_at(miss->host, miss->size), miss->variable);
}

static void on_error(const struct event *event)
{
	const struct event_error *error = EVENT_AS(error, event);

	if (error->kind == ERROR_overlap)
		host_memory_check_section(range_at(error->host, error->size), error->variable);
}

static void on_memory_allocate(const struct event *event)
{
	const struct event_memory_allocate *memory = EVENT_AS(memory_allocate, event);
	const struct layer *layer = layer_by_number(memory->device);
	struct block *block = layer ? block_at(layer, memory->address) : NULL;

	if (!block || memory->kind != MEMORY_device || memory->purpose == PURPOSE_mapping)
		return;
	block->is_lasting = block->is_exposed = memory->purpose == PURPOSE_api;
	block_prepare(block, (struct identity){.site = intent.launch_site.site}, block->section,
		      memory->purpose != PURPOSE_api);
}

static void mirror_enter(struct mirror *mirror, uint32_t type)
{
	if (intent.kind != CONSTRUCT_target && intent.kind != CONSTRUCT_update)
		updates_follow(mirror);
	if (type & MAP_FROM)
		mirror->interest = INTEREST_FETCHED;
	if (type & MAP_RETURN && mirror->block)
		mirror->block->is_exposed = true;
}

static void create_mirror(struct layer *layer, const struct event_map_create *item)
{
	struct mirror *mirror = mirror_new(layer, item->mapping, range_at(item->host, item->size),
					   item->device_address, 0);

	if (!mirror)
		return;
	mirror->variable = item->variable;
	mirror->site = intent.launch_site.site;
	if (item->kind != MAPPING_associated)
		mirror->block = block_at(layer, item->device_address);
	if (mirror->block)
		block_prepare(
			mirror->block,
			(struct identity){item->mapping, item->variable, intent.launch_site.site},
			mirror->device, item->copy == COPY_due);
	if (!preload || !preload->sees_heap())
		sampling_admit(preload ? BLIND_own_allocator : BLIND_not_preloaded, 0, 0, 0);
	host_memory_follow(mirror);
	mirror_enter(mirror, item->type);
	intent_add_item(MAPPED_ITEM(item));
}

static void on_map_create(const struct event *event)
{
	const struct event_map_create *item = EVENT_AS(map_create, event);
	struct layer *layer = layer_by_number(intent.device);

	if (!layer)
		return;
	layers_lock();
	create_mirror(layer, item);
	layers_unlock();
	releases_check_new(item->mapping, layer, range_at(item->host, item->size));
}

static void on_map_enter(const struct event *event)
{
	const struct event_map_enter *item = EVENT_AS(map_enter, event);
	struct mirror *mirror = mirror_by_id(item->mapping);
	struct named_item named = MAPPED_ITEM(item);

	named.is_skipped_to = item->copy == COPY_already_present;
	intent_add_item(named);
	if (!mirror)
		return;
	mirror_enter(mirror, item->type);
	if (intent.kind == CONSTRUCT_target && !(item->type & MAP_MEMBER))
		mirror->alias = item->variable;
	if (named.is_skipped_to && intent.kind != CONSTRUCT_target)
		updates_note_skipped_to(mirror, &named);
}

static void mirror_retire(struct mirror *mirror)
{
	watches_cancel(mirror);
	if (is_exact)
		exact_end_mapping(mirror);
	mirror_free(mirror);
}

static void on_map_exit(const struct event *event)
{
	const struct event_map_exit *item = EVENT_AS(map_exit, event);
	struct mirror *mirror = mirror_by_id(item->mapping);

	if (!mirror)
		return;
	if (item->copy == COPY_still_referenced && !(item->type & MAP_IMPLICIT))
		marks_set(&mirror->requested,
			  range_within(range_at(item->host, item->size), mirror->host));
	if (item->change != CHANGE_deleted)
		return;
	mirror->is_deleted = true;
	mirror_leave_host(mirror);
	/* Any other ends as its block is freed. */
	if (!mirror->block) {
		discards_report(mirror);
		mirror_retire(mirror);
	}
}

static void on_global_bound(const struct event *event)
{
	const struct event_global_bound *global = EVENT_AS(global_bound, event);
	struct layer *layer = layer_by_number(global->device);
	struct range host = range_at(global->host, global->size);

	const enum host_region region = host_memory_region(global->host);

	/* An indirect function is bound too, and a constant cannot change or be watched. */
	if (region == REGION_code)
		suspects_allow_code(host);
	if (!layer || !global->mapping || region != REGION_static)
		return;

	struct mirror *mirror =
		mirror_new(layer, global->mapping, host, global->device_address, global->image);

	if (mirror)
		mirror->entry = global->entry;
}

static void globals_visit(int32_t device, uint32_t image, void (*visit)(struct mirror *mirror))
{
	const struct layer *layer = layer_by_number(device);
	struct mirror *next;

	for (struct mirror *mirror = layer ? TAILQ_FIRST(&layer->globals) : NULL; mirror;
	     mirror = next) {
		next = TAILQ_NEXT(mirror, global_link);
		if (mirror->image == image)
			visit(mirror);
	}
}

/* The task that first needs the image was made before there was anything to compare. */
static void follow_global(struct mirror *mirror)
{
	changes_follow_global(mirror);
	if (changes_are_followed(mirror) && preload && preload->current_task())
		changes_look_at_host(mirror, preload->current_task());
}

static void on_globals_init_end(const struct event *event)
{
	const struct event_globals_init_end *end = EVENT_AS(globals_init_end, event);
	const struct layer *layer = layer_by_number(end->device);

	if (layer && layer->is_host)
		hazards_read_image(runtime.image(end->image));
	layers_lock();
	globals_visit(end->device, end->image, follow_global);
	layers_unlock();
}

/* A static variable is bound after its image is ready. */
static void on_global_linked(const struct event *event)
{
	const struct event_global_linked *linked = EVENT_AS(global_linked, event);
	const struct layer *layer = layer_by_number(linked->device);
	struct mirror *mirror;

	if (!layer || !linked->symbol)
		return;
	TAILQ_FOREACH(mirror, &layer->globals, global_link)
		if (mirror->entry == linked->entry)
			follow_global(mirror);
}

static void on_destructors_begin(const struct event *event)
{
	const struct event_destructors_begin *begin = EVENT_AS(destructors_begin, event);

	globals_visit(begin->device, begin->image, discards_report_requested);
}

static void on_image_unload(const struct event *event)
{
	const struct event_image_unload *unload = EVENT_AS(image_unload, event);

	globals_visit(unload->device, unload->image, mirror_retire);
}

static void on_process_end(const struct event *event)
{
	struct mirror *mirror;

	(void)event;
	host_reads_flush();
	layers_lock();
	LIST_FOREACH(mirror, &all_mirrors, link) {
		discards_report_requested(mirror);
		if (mirror->block)
			block_check_bounds(mirror->block);
	}
	layers_unlock();
}

void check_observe(const struct event *event)
{
	static const struct {
		void (*handle)(const struct event *event);
		bool needs_lock;
	} handlers[EVENT_TYPE_COUNT] = {
		[EVENT_construct_begin] = {on_construct_begin, false},
		[EVENT_construct_end] = {on_construct_end, false},
		[EVENT_transfer] = {on_transfer, false},
		[EVENT_map_miss] = {on_map_miss, false},
		[EVENT_error] = {on_error, false},
		[EVENT_memory_allocate] = {on_memory_allocate, true},
		[EVENT_map_create] = {on_map_create, false},
		[EVENT_map_enter] = {on_map_enter, true},
		[EVENT_map_exit] = {on_map_exit, true},
		[EVENT_global_bound] = {on_global_bound, true},
		[EVENT_globals_init_end] = {on_globals_init_end, false},
		[EVENT_global_linked] = {on_global_linked, true},
		[EVENT_destructors_begin] = {on_destructors_begin, true},
		[EVENT_image_unload] = {on_image_unload, true},
		[EVENT_process_end] = {on_process_end, false},
	};

	if (handlers[event->type].needs_lock)
		layers_lock();
	if (handlers[event->type].handle)
		handlers[event->type].handle(event);
	if (handlers[event->type].needs_lock)
		layers_unlock();
	if (is_exact)
		exact_observe(event);
}
