/*
 * Leaving takes two passes, last item first. The first changes the counts; the second copies back
 * whatever those left without any. So a struct's members and its count are judged at one moment,
 * and two threads that leave together cannot each leave the copy to the other.
 */
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/transfer.h"

/* The item's mapping, locked, or NULL. One that another thread fills or empties is not present. */
static inline struct mapping *find(struct construct *construct, const struct item *item)
{
	struct mapping *mapping = item_lock_mapping(item);

	/*
	 * The shadow comes late: if its mapping has gone, what is there now is another construct's.
	 */
	if (!mapping && !(shadow && item->mapping))
		mapping = table_find(construct->thread, construct->device, item->begin, item->size);
	if (mapping && unlikely(is_claimed_by_another(construct, mapping))) {
		lock_release(&mapping->lock);
		return NULL;
	}
	return mapping;
}

/* With the mapping locked. */
static inline enum count_change count_out(const struct item *item, struct mapping *mapping)
{
	uint32_t *count = item->type & MAP_HOLD ? &mapping->hold : &mapping->count;
	const bool is_counted = item_is_counted(item, mapping);

	if (mapping_is_permanent(mapping)) {
		*count -= *count && is_counted;
		return CHANGE_permanent;
	}
	if (*count && (item->type & MAP_DELETE) && (is_counted || !(item->type & MAP_POINTER))) {
		*count = 0;
		return CHANGE_cleared;
	}
	if (!*count || !is_counted)
		return CHANGE_unchanged;
	--*count;
	return CHANGE_decremented;
}

/* With the mapping locked. The first item in the list that touches a dying mapping frees it. */
static inline void mark_dying(struct construct *construct, struct item *item,
			      struct mapping *mapping)
{
	if (mapping->is_dying)
		mapping->last_item->is_last = false;
	mapping->is_dying = true;
	mapping->last_item = item;
	store_relaxed(&mapping->claimant, construct->thread);
	item->is_last = true;
}

static inline enum copy copy_due(const struct item *item, bool is_dying)
{
	if (!(item->type & MAP_FROM))
		return COPY_not_asked;
	if (!item->size)
		return COPY_zero_length;
	return is_dying || (item->type & MAP_ALWAYS) ? COPY_due : COPY_still_referenced;
}

static inline void report(struct construct *construct, struct item *item, bool is_dying)
{
	const enum copy copy = copy_due(item, is_dying);

	construct->item = item;
	item->is_reported = true;
	EMIT(map_exit, ITEM_VALUES(item), .change = item->is_last ? CHANGE_deleted : item->change,
	     .count = item->count, .hold = item->hold, .copy = copy);
	if (copy == COPY_due) {
		const struct transfer transfer =
			transfer_of_item(item, is_dying ? CAUSE_map : CAUSE_always);

		transfer_from_device(construct, &transfer);
	}
}

/*
 * Once the count is gone, another thread may free the mapping. It must not while this construct's
 * kernel or copy is in flight, nor record the deletion before this construct's own step.
 */
static inline bool needs_pin(const struct construct *construct, const struct item *item)
{
	return construct->is_queue_busy || (item->type & MAP_ALWAYS) || LISTENING(map_exit);
}

/* Returns whether another thread may still be using a mapping that is now dying. */
static inline bool release(struct construct *construct, struct item *item)
{
	struct mapping *mapping = find(construct, item);

	construct->item = item;
	if (!mapping) {
		item->is_reported = true;
		item_miss(construct, item);
		return false;
	}
	item_bind(item, mapping);
	item->change = count_out(item, mapping);
	item->count = mapping->count;
	item->hold = mapping->hold;

	const bool is_dying = !item->count && !item->hold && item->change != CHANGE_permanent &&
			      (likely(!shadow) || shadow->lets_go(construct, item, mapping));
	const bool is_in_use = is_dying && mapping->pins;

	if (is_dying)
		mark_dying(construct, item, mapping);
	else if (needs_pin(construct, item) && !load_relaxed(&mapping->claimant))
		claims_pin(item);
	lock_release(&mapping->lock);
	/* The second pass may have to drop the pin, so a copy that is due in any case goes now. */
	if (!is_dying && (item->type & MAP_ALWAYS))
		report(construct, item, false);
	return is_in_use;
}

/* Only this thread can have made itself the claimant, and then the mapping cannot go. */
static inline bool is_dying_here(const struct construct *construct, const struct item *item)
{
	return load_relaxed(&item->mapping->claimant) == construct->thread &&
	       item->mapping->is_dying;
}

void map_exit(struct construct *construct)
{
	bool is_in_use = false;

	for (size_t i = construct->item_count; i-- > 0;) {
		struct item *item = &construct->items[i];

		/* What a region did not find on its way in, it does not release. */
		item->is_reported = (item->type & MAP_NOT_MAPPED) ||
				    (construct->kind == CONSTRUCT_target && !item->mapping);
		if (!item->is_reported)
			is_in_use |= release(construct, item);
	}
	if (unlikely(is_in_use))
		claims_wait_for_pins(construct);
	for (size_t i = construct->item_count; i-- > 0;) {
		struct item *item = &construct->items[i];

		if (!item->is_reported)
			report(construct, item, is_dying_here(construct, item));
	}
}
