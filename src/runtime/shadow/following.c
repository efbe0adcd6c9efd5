#include "src/runtime/shadow/following.h"

#include "src/runtime/device/requirements.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/region.h"
#include "src/runtime/shadow/deviation_log.h"
#include "src/runtime/shadow/deviations.h"
#include "src/runtime/shadow/failures.h"
#include "src/runtime/shadow/real_runtime.h"

static atomic_bool has_allocated[MAX_DEVICES];

/* Takes the mapping locked, and deletes it as map(delete:) would, whatever holds it. */
static void evict(struct construct *construct, struct mapping *mapping, const char *name)
{
	struct item item = {.begin = mapping->begin,
			    .size = mapping->end - mapping->begin,
			    .name = name,
			    .type = MAP_DELETE};
	struct item *const items = construct->items;
	const size_t count = construct->item_count;

	item_bind(&item, mapping);
	mapping->kind = MAPPING_clause;
	mapping->hold = 0;
	mapping->is_freed = true;
	lock_release(&mapping->lock);
	construct->items = &item;
	construct->item_count = 1;
	map_exit(construct);
	claims_settle(construct);
	construct->items = items;
	construct->item_count = count;
	construct->item = NULL;
}

uintptr_t follow_place(struct construct *construct, const struct item *item)
{
	struct observed_call *call = call_of(construct);

	/* Under unified memory only `close` asks for storage, and that is a hint. */
	if (call->place || !call->is_heard || requires_unified_memory())
		return call->place ?: item->begin ?: UINTPTR_MAX;
	/* The standard lets a device share the host's storage, as an APU's does. */
	if (!construct->device->plugin->is_host && !has_allocated[construct->device_number])
		real_runtime_admit(LIMIT_shared_storage);
	else if (!deviation_log_awaits_frees())
		deviations_suspect(call, DEVIATION_not_allocated, item, NULL);
	return item->begin ?: UINTPTR_MAX;
}

static void enter_next(void *argument)
{
	struct observed_call *call = argument;
	struct item *item = &call->construct.items[call->entered++];

	map_enter_item(&call->construct, item);
	if (!item->is_claimed)
		return;
	item->mapping->is_excused = !call->place;
	/*
	 * The real runtime holds its own locks in a callback, so no claim may last into the next.
	 */
	claims_publish(item);
}

static void enter_until(struct observed_call *call, size_t end)
{
	while (call->entered < end)
		failures_guard(enter_next, call, &call->failure);
}

static void make_room(struct observed_call *call, struct item *item)
{
	struct mapping *mapping;

	while ((mapping = claims_find(&call->construct, item->begin, item->size))) {
		if (!mapping->is_freed)
			deviations_suspect(call, DEVIATION_allocated_again, item, mapping);
		evict(&call->construct, mapping, item->name);
	}
	if (item->type & MAP_PRESENT)
		deviations_suspect(call, DEVIATION_not_stopped, item, NULL);
	item->type &= ~MAP_PRESENT;
}

void follow_allocation(struct observed_call *call, struct item *item, uintptr_t block, size_t size)
{
	const size_t index = (size_t)(item - call->construct.items);
	const uint8_t padding = (uint8_t)(size - item->size);

	store_relaxed(&has_allocated[call->construct.device_number], true);
	enter_until(call, index);
	make_room(call, item);
	call->place = block + padding;
	enter_until(call, index + 1);
	call->place = 0;

	struct mapping *mapping = item_lock_mapping(item);

	if (mapping) {
		mapping->padding = padding;
		lock_release(&mapping->lock);
	}
}

static void finish_entry(void *argument)
{
	struct construct *construct = argument;

	map_enter(construct, construct->item_count);
	for (size_t i = 0; construct->kernel && i < construct->item_count; i++) {
		if ((construct->items[i].type & (MAP_CAPTURE | MAP_PARAM)) == MAP_CAPTURE)
			region_patch_capture(construct, &construct->items[i]);
	}
}

void follow_rest_of_entry(struct observed_call *call)
{
	enter_until(call, call->construct.item_count);
	failures_guard(finish_entry, &call->construct, &call->failure);
}

void follow_bind_items(struct observed_call *call)
{
	struct construct *construct = &call->construct;

	for (struct item *item = construct->items; item < construct->items + construct->item_count;
	     item++) {
		struct mapping *mapping = item->type & MAP_NOT_MAPPED
						  ? NULL
						  : table_find(construct->thread, construct->device,
							       item->begin, item->size);

		if (mapping) {
			item_bind(item, mapping);
			lock_release(&mapping->lock);
		}
	}
}

static enum deviation_kind why_kept(const struct observed_call *call, const struct item *item,
				    const struct mapping *mapping)
{
	if (call->has_other_device)
		return DEVIATION_other_device;
	return item_lies_within(item, mapping) ? DEVIATION_not_freed : DEVIATION_exit_ignored;
}

/* One that stays keeps the counts of 0, and so is no leak. */
bool follow_lets_go(struct construct *construct, const struct item *item, struct mapping *mapping)
{
	struct observed_call *call = call_of(construct);

	if (mapping->is_freed || mapping->is_dying || !call->is_heard ||
	    !mapping_is_placed(mapping))
		return true;
	if (construct->nowait && !construct->device->plugin->is_host) {
		deviations_await_free(call, item, mapping);
		return true;
	}
	deviations_suspect(call, why_kept(call, item, mapping), item, mapping);
	mapping->is_excused = true;
	return false;
}

/* The real runtime has gone on, so the shadow must not stop half way. */
static void waive_presence(struct observed_call *call)
{
	const struct construct *construct = &call->construct;

	for (struct item *item = construct->items; item < construct->items + construct->item_count;
	     item++) {
		if ((item->type & (MAP_PRESENT | MAP_NOT_MAPPED)) != MAP_PRESENT || item->mapping)
			continue;
		if (construct->kind == CONSTRUCT_exit_data && !requires_unified_memory())
			deviations_suspect(call, DEVIATION_not_stopped, item, NULL);
		item->type &= ~MAP_PRESENT;
	}
}

static void evict_freed(struct observed_call *call)
{
	struct construct *construct = &call->construct;

	for (size_t i = 0; i < construct->item_count; i++) {
		const struct item *item = &construct->items[i];
		struct mapping *mapping = item_lock_mapping(item);

		if (mapping && mapping->is_freed && !mapping->is_dying) {
			deviations_suspect(call, DEVIATION_freed_early, item, mapping);
			evict(construct, mapping, item->name);
		} else if (mapping) {
			lock_release(&mapping->lock);
		}
	}
}

static void leave_items(void *construct)
{
	map_exit(construct);
}

void follow_exit(struct observed_call *call)
{
	waive_presence(call);
	failures_guard(leave_items, &call->construct, &call->failure);
	claims_settle(&call->construct);
	if (call->has_freed)
		evict_freed(call);
}

static void update_items(void *construct)
{
	map_update(construct);
}

void follow_update(struct observed_call *call)
{
	failures_guard(update_items, &call->construct, &call->failure);
	claims_settle(&call->construct);
}

bool follow_may_associate(struct observed_call *call, const void *host, size_t size)
{
	const struct item item = {.begin = (uintptr_t)host, .size = size};
	struct mapping *mapping = claims_find(&call->construct, item.begin, size);

	if (!mapping)
		return true;

	const struct span deviation = deviation_about(DEVIATION_not_refused, &item, mapping);
	const bool is_associated = mapping->kind == MAPPING_associated;
	const bool is_news = !is_associated && !mapping->is_excused;

	mapping->is_excused |= is_news;
	lock_release(&mapping->lock);
	if (is_news)
		deviations_record(call, &deviation, deviation.size);
	return is_associated;
}
