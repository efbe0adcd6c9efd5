#include "src/runtime/device/requirements.h"
#include "src/runtime/mapping/block_cache.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/transfer.h"

/* No member of a struct needs more alignment than malloc gives. */
#define STRUCT_ALIGNMENT 16

static inline void copy_in(struct construct *construct, const struct item *item, bool is_new)
{
	const struct transfer transfer = transfer_of_item(item, is_new ? CAUSE_map : CAUSE_always);

	transfer_to_device(construct, &transfer);
}

/* With the mapping locked. */
static inline void count_in(struct item *item, struct mapping *mapping)
{
	if (mapping_is_permanent(mapping)) {
		item->change = CHANGE_permanent;
		/* Only so that omp_target_disassociate_ptr can refuse. */
		mapping->hold += (item->type & MAP_HOLD) && item_is_counted(item, mapping);
	} else if (item_is_counted(item, mapping)) {
		item->change = CHANGE_incremented;
		++*(item->type & MAP_HOLD ? &mapping->hold : &mapping->count);
	} else {
		item->change = CHANGE_unchanged;
	}
	item->count = mapping->count;
	item->hold = mapping->hold;
}

static inline enum copy copy_due(const struct item *item, bool is_unfilled)
{
	if (!(item->type & MAP_TO))
		return COPY_not_asked;
	if (!item->size)
		return COPY_zero_length;
	return is_unfilled || (item->type & MAP_ALWAYS) ? COPY_due : COPY_already_present;
}

/* Takes the mapping locked. */
static inline void enter_existing(struct construct *construct, struct item *item,
				  struct mapping *mapping)
{
	if (unlikely(!item_lies_within(item, mapping) && !(item->type & MAP_IMPLICIT))) {
		if (!(item->type & MAP_PRESENT))
			item_fail_overlap(construct, item, mapping);
		item_miss_partly(construct, item, mapping);
	}

	/* A struct's members, or an alias, fill what an earlier item of the construct has made. */
	const bool is_unfilled = mapping->creator == construct->token && !mapping->is_filled;
	const enum copy copy = copy_due(item, is_unfilled);

	item_bind(item, mapping);
	count_in(item, mapping);
	mapping->is_exposed |= construct->kind != CONSTRUCT_target;
	lock_release(&mapping->lock);
	EMIT(map_enter, ITEM_VALUES(item), .change = item->change, .count = item->count,
	     .hold = item->hold, .copy = copy);
	if (copy == COPY_due)
		copy_in(construct, item, is_unfilled);
}

/* Part of a struct may begin at a member that is less aligned than those after it. */
static inline uint8_t padding_for(const struct construct *construct, const struct item *item)
{
	const struct item *next = item + 1;

	if (next == construct->items + construct->item_count || !(next->type & MAP_MEMBER))
		return 0;
	return item->begin % STRUCT_ALIGNMENT;
}

static inline struct mapping *mapping_for(struct construct *construct, const struct item *item,
					  uintptr_t block, uint8_t padding)
{
	struct mapping *mapping =
		mapping_new(construct->thread, construct->device, item->begin, item->size);

	mapping->kind = item->type & MAP_POINTER ? MAPPING_pointer : MAPPING_clause;
	mapping->is_descriptor = item->type & MAP_DESCRIPTOR;
	mapping->base = item->base;
	mapping->padding = padding;
	mapping->device_begin = block + padding;
	*(item->type & MAP_HOLD ? &mapping->hold : &mapping->count) = 1;
	mapping->creator = construct->token;
	mapping->is_filled = item->type & MAP_TO;
	mapping->is_exposed = construct->kind != CONSTRUCT_target;
	mapping->variable = site_of_variable(item->name)->id;
	mapping->site = construct_site(construct)->id;
	store_relaxed(&mapping->claimant, construct->thread);
	return mapping;
}

/* False if another thread has mapped some of the range since the lookup. */
static inline bool enter_new(struct construct *construct, struct item *item)
{
	const uint8_t padding = unlikely(shadow) ? 0 : padding_for(construct, item);
	const uintptr_t block = unlikely(shadow) ? shadow->place(construct, item)
						 : block_cache_take(construct, item->size + padding,
								    PURPOSE_mapping);

	if (unlikely(!block))
		return true;

	struct mapping *mapping = mapping_for(construct, item, block, padding);
	const uint32_t label = mapping_take_label(mapping);

	if (unlikely(!table_insert(mapping))) {
		mapping_free(construct->thread, mapping);
		block_cache_give(construct, block, item->size + padding, PURPOSE_mapping);
		return false;
	}
	item_bind(item, mapping);
	item->is_claimed = true;
	EMIT(map_create, .name = site_of_variable(item->name)->name, ITEM_VALUES(item),
	     .device_address = item->device_begin, .kind = mapping_shown_kind(mapping),
	     .copy = copy_due(item, true), .label = label);
	if (item->type & MAP_TO)
		copy_in(construct, item, true);
	return true;
}

static inline bool gets_storage(const struct item *item)
{
	if (!item->size || (item->type & MAP_PRESENT))
		return false;
	return !requires_unified_memory() || (item->type & MAP_CLOSE);
}

static void enter(struct construct *construct, struct item *item)
{
	construct->item = item;
	for (;;) {
		struct mapping *mapping = claims_find(construct, item->begin, item->size);

		if (mapping)
			enter_existing(construct, item, mapping);
		else if (!gets_storage(item))
			item_miss(construct, item);
		else if (!enter_new(construct, item))
			continue;
		return;
	}
}

/* A kernel's pointer may point into what a later clause of the same region maps. */
static inline bool goes_last(const struct construct *construct, const struct item *item)
{
	return !item->size && !(item->type & MAP_PRESENT) && construct->kind == CONSTRUCT_target;
}

uintptr_t map_translate(struct construct *construct, uintptr_t pointee)
{
	struct mapping *mapping = claims_find(construct, pointee, 0);

	if (!mapping)
		return 0;

	const uintptr_t address = mapping_translate(mapping, pointee);

	lock_release(&mapping->lock);
	return address;
}

static void enter_the_rest(struct construct *construct)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		struct item *item = &construct->items[i];

		if (!(item->type & MAP_NOT_MAPPED) && goes_last(construct, item))
			enter(construct, item);
		else if ((item->type & MAP_EXPANDED) && (item->type & (MAP_PARAM | MAP_RETURN)))
			item->device_begin = map_translate(construct, item->begin);
	}
}

void map_enter_item(struct construct *construct, struct item *item)
{
	if (!(item->type & MAP_NOT_MAPPED) && !goes_last(construct, item))
		enter(construct, item);
}

void map_enter(struct construct *construct, size_t first)
{
	uint32_t types = 0;
	bool has_rest = false;

	for (size_t i = 0; i < construct->item_count; i++) {
		struct item *item = &construct->items[i];

		types |= item->type;
		if (item->type & MAP_NOT_MAPPED)
			continue;
		if (goes_last(construct, item))
			has_rest = true;
		else if (i >= first)
			enter(construct, item);
	}
	if (has_rest || (types & MAP_EXPANDED))
		enter_the_rest(construct);
	if (types & (MAP_POINTER | MAP_ATTACH))
		map_attach(construct);
}
