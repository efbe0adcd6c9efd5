/* Items that find no mapping, or the wrong one. */
#include "src/runtime/base/failure_report.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/mapping/map.h"

#define DESCRIPTION_SIZE 768

struct bounds {
	uintptr_t begin;
	uintptr_t end;
};

/* A pointer's modifiers are on its pointee, which follows it. */
static bool is_failing_member(const struct item *span, const struct item *member,
			      struct bounds mapped)
{
	const struct item *clause = member->type & MAP_POINTER ? member + 1 : member;

	if (span->type & ~clause->type & MAP_PRESENT)
		return false;
	return member->begin < mapped.begin || member->begin + member->size > mapped.end;
}

/*
 * The item, for a message. In a region, clang gives no name to the span of a struct's members, so
 * that takes the name of a member. `mapped` is what the span overlaps.
 */
static struct item named(const struct construct *construct, const struct item *item,
			 struct bounds mapped)
{
	const struct item *end = construct->items + construct->item_count;
	struct item copy = *item;

	if (item->name && !site_of_variable(item->name)->id) {
		for (const struct item *member = item + 1;
		     member < end && (member->type & MAP_MEMBER);
		     member += member->type & MAP_POINTER ? 2 : 1) {
			copy.name = member->name;
			if (is_failing_member(item, member, mapped))
				break;
		}
	}
	return copy;
}

static struct event_error error_about(enum error_kind kind, const struct item *item,
				      uint64_t mapping)
{
	return FAILURE(kind, .variable = site_of_variable(item->name)->id, .host = item->begin,
		       .size = item->size, .mapping = mapping);
}

static COLD __attribute__((noreturn)) void fail_absent(const struct construct *construct,
						       const struct item *item)
{
	const struct item failed_item = named(construct, item, (struct bounds){0});
	struct text wanted = TEXT_ON_STACK(DESCRIPTION_SIZE);

	item_describe(&wanted, &failed_item);
	failure_abort(
		error_about(ERROR_not_present, &failed_item, 0),
		"%s has the present modifier, but is not mapped on device %d; map it earlier, or drop the modifier",
		wanted.bytes, construct->device_number);
}

static uint32_t label_of(struct construct *construct, const struct item *item)
{
	if (likely(!load_relaxed(&array_labels_exist)))
		return 0;
	return array_label_peek(
		&(struct label_holder){item->base, item->begin, item->begin + item->size,
				       site_of_variable(item->name), construct_site(construct)});
}

void item_miss(struct construct *construct, struct item *item)
{
	const bool is_unified = requires_unified_memory();

	item->mapping = NULL;
	item->mapping_id = 0;
	item->device_begin = is_unified ? item->begin : 0;
	EMIT(map_miss, ITEM_VALUES(item), .reason = is_unified ? MISS_unified : MISS_absent,
	     .label = label_of(construct, item));
	if (unlikely(item->type & MAP_PRESENT) && !is_unified)
		fail_absent(construct, item);
}

void item_miss_partly(struct construct *construct, struct item *item, struct mapping *mapping)
{
	struct text wanted = TEXT_ON_STACK(DESCRIPTION_SIZE);
	struct text found = TEXT_ON_STACK(DESCRIPTION_SIZE);
	const struct bounds mapped = {mapping->begin, mapping->end};

	item->mapping_id = mapping->id;
	if (item->type & MAP_PRESENT)
		mapping_describe(&found, mapping);
	lock_release(&mapping->lock);
	EMIT(map_miss, ITEM_VALUES(item), .reason = MISS_partly_mapped,
	     .label = label_of(construct, item));
	if (!(item->type & MAP_PRESENT))
		return;

	const struct item failed_item = named(construct, item, mapped);

	item_describe(&wanted, &failed_item);
	failure_abort(
		error_about(ERROR_not_present, &failed_item, item->mapping_id),
		"%s has the present modifier, but only a part of it is mapped on device %d, as %s; map the whole section",
		wanted.bytes, construct->device_number, found.bytes);
}

void item_fail_overlap(const struct construct *construct, const struct item *item,
		       struct mapping *mapping)
{
	struct text wanted = TEXT_ON_STACK(DESCRIPTION_SIZE);
	struct text found = TEXT_ON_STACK(DESCRIPTION_SIZE);
	const struct bounds mapped = {mapping->begin, mapping->end};
	const uint64_t id = mapping->id;

	mapping_describe(&found, mapping);
	lock_release(&mapping->lock);

	const struct item failed_item = named(construct, item, mapped);

	item_describe(&wanted, &failed_item);
	failure_abort(
		error_about(ERROR_overlap, &failed_item, id),
		"%s overlaps %s without lying inside it; map the whole section first, or release the old one",
		wanted.bytes, found.bytes);
}
