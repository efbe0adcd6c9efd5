/* target update, which changes no count. */
#include <stdlib.h>

#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/transfer.h"

static inline void copy(struct construct *construct, const struct item *item, uintptr_t begin,
			size_t size)
{
	const struct transfer transfer = {cause_of_item(item, CAUSE_update), item->mapping, begin,
					  mapping_translate(item->mapping, begin), size};

	if (item->type & MAP_TO)
		transfer_to_device(construct, &transfer);
	if (item->type & MAP_FROM)
		transfer_from_device(construct, &transfer);
}

/* Whether all of the item is in one mapping, which is then pinned. */
static inline bool pin(struct construct *construct, struct item *item)
{
	/* The host's bytes can be on their way while the table is searched. */
	__builtin_prefetch((const void *)item->begin);

	struct mapping *mapping = claims_find(construct, item->begin, item->size);

	construct->item = item;
	if (!mapping) {
		item_miss(construct, item);
		return false;
	}
	if (unlikely(!item_lies_within(item, mapping))) {
		item_miss_partly(construct, item, mapping);
		return false;
	}
	item_bind(item, mapping);
	__builtin_prefetch((const void *)item->device_begin, 1);
	claims_pin(item);
	lock_release(&mapping->lock);
	return true;
}

/* Dimensions outermost first; the last gives the element's size as its step. */
struct section {
	const struct stride *dimensions;
	size_t rank;	 /* Without the dimensions that are inside a run. */
	size_t run_size; /* Contiguous bytes. */
};

static struct section section_of(const struct stride *dimensions, size_t count)
{
	struct section section = {dimensions, count - 1, dimensions[count - 1].step};

	while (section.rank && dimensions[section.rank - 1].step == section.run_size)
		section.run_size *= dimensions[--section.rank].count;
	return section;
}

static void copy_runs(struct construct *construct, const struct item *item,
		      const struct section *section, size_t dimension, uintptr_t begin)
{
	if (dimension == section->rank) {
		copy(construct, item, begin, section->run_size);
		return;
	}
	for (uint64_t i = 0; i < section->dimensions[dimension].count; i++)
		copy_runs(construct, item, section, dimension + 1,
			  begin + i * section->dimensions[dimension].step);
}

/* The item becomes the range from the section's first byte to its last. */
static void update_strided(struct construct *construct, struct item *item,
			   const struct stride *dimensions)
{
	const size_t count = item->size;
	const struct section section = section_of(dimensions, count);

	item->begin = item->base;
	item->size = dimensions[count - 1].step;
	for (size_t i = 0; i < count; i++) {
		if (!dimensions[i].count)
			return;
		item->begin += dimensions[i].offset;
		item->size += (dimensions[i].count - 1) * dimensions[i].step;
	}
	if (pin(construct, item))
		copy_runs(construct, item, &section, 0, item->begin);
}

void map_update(struct construct *construct)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		struct item *item = &construct->items[i];

		/* A struct's own item moves nothing, and may span members that are not mapped. */
		if ((item->type & MAP_NOT_MAPPED) ||
		    !(item->type & (MAP_TO | MAP_FROM | MAP_STRIDED)))
			continue;
		if (unlikely(item->type & MAP_STRIDED)) {
			struct stride *dimensions = (struct stride *)item->begin;

			update_strided(construct, item, dimensions);
			free(dimensions);
		} else if (pin(construct, item) && item->size) {
			copy(construct, item, item->begin, item->size);
		}
	}
}
