/* The rules of the map and motion clauses, applied to a construct's items. */
#ifndef OFFTRACE_RUNTIME_MAPPING_MAP_H
#define OFFTRACE_RUNTIME_MAPPING_MAP_H

#include "src/runtime/mapping/construct.h"

/* Each of these leaves claims or pins, and copies in flight: claims_settle must follow. */
void map_enter(struct construct *construct,
	       size_t first); /* Those before have had map_enter_item. */
void map_enter_item(struct construct *construct, struct item *item);
void map_exit(struct construct *construct);
void map_update(struct construct *construct);

/* The last step of map_enter: gives mapped pointers their pointees' device addresses. */
void map_attach(struct construct *construct);

/* Makes the device's copy of a pointer inside a mapped item hold `device_value`. */
void map_attach_field(struct construct *construct, const struct item *holder, uintptr_t pointer,
		      uint64_t device_value);

/* What a pointer to `pointee` becomes on the device, through whatever is mapped now; else 0. */
uintptr_t map_translate(struct construct *construct, uintptr_t pointee);

/* Items that never touch the table. */
#define MAP_NOT_MAPPED (MAP_LITERAL | MAP_FIRSTPRIVATE | MAP_ATTACH | MAP_EXPANDED)

/* With the mapping locked. */
static inline void item_bind(struct item *item, struct mapping *mapping)
{
	item->mapping = mapping;
	item->mapping_id = mapping->id;
	item->device_begin = mapping_translate(mapping, item->begin);
}

/* The mapping that it was bound to, locked; or NULL if it has none, or that has gone. */
static inline struct mapping *item_lock_mapping(const struct item *item)
{
	struct mapping *mapping = item->mapping;

	if (!mapping)
		return NULL;
	lock_acquire(&mapping->lock);
	if (mapping->id == item->mapping_id)
		return mapping;
	lock_release(&mapping->lock);
	return NULL;
}

static inline bool item_lies_within(const struct item *item, const struct mapping *mapping)
{
	return !item->size ||
	       (mapping->begin <= item->begin && item->begin + item->size <= mapping->end);
}

/*
 * Whether the item changes the mapping's count. A member rests on its parent's. The pointer of a
 * pointee counts only in a mapping that was made for that purpose, which then goes with it.
 */
static inline bool item_is_counted(const struct item *item, const struct mapping *mapping)
{
	if (item->type & MAP_POINTER)
		return mapping->kind == MAPPING_pointer;
	return !(item->type & MAP_MEMBER);
}

/* Records an item that found nothing. Fatal with MAP_PRESENT, unless memory is unified. */
void item_miss(struct construct *construct, struct item *item);

/* The same for one that only overlaps this mapping, which it takes locked and unlocks. */
void item_miss_partly(struct construct *construct, struct item *item, struct mapping *mapping);

/* Takes the mapping locked. */
COLD __attribute__((noreturn)) void item_fail_overlap(const struct construct *construct,
						      const struct item *item,
						      struct mapping *mapping);

#endif
