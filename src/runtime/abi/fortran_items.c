/*
 * An allocatable is a span, its descriptor in one or more members, and the data. Flang 22 gives the
 * data as a pointer and its pointee; flang 23 as a plain item with the base of the member before.
 * A derived type's span has the same for each such component, among its other members.
 */
#include "src/runtime/abi/fortran_items.h"

#include <string.h>

#include "src/runtime/abi/strided_items.h"
#include "src/runtime/base/pointer_map.h"

atomic_bool fortran_is_present;

void fortran_note_library(const struct library *library)
{
	for (size_t i = 0; i < library->entry_count; i++) {
		const char *name = library->entries[i].name;

		if (!strncmp(name, "_Q", 2) || strstr(name, "__Q"))
			store_relaxed(&fortran_is_present, true);
	}
}

static bool is_named(const struct item *item)
{
	return site_of_variable(item->name)->id;
}

static bool is_large_parameter(const struct item *item)
{
	return (item->type & (MAP_PARAM | MAP_LITERAL)) == MAP_PARAM && item->size > LARGEST_SCALAR;
}

/* Returns a name for each of the kernel's arguments, one byte apart. Some stay unknown. */
static COLD const char *define_parameters(struct pointer_map *names,
					  const struct construct *construct)
{
	const struct item *end = construct->items + construct->item_count;
	char *keys = must_allocate(end[-1].argument + 2, 1);
	uint32_t count = 0, position = 0;

	for (const struct item *item = construct->items; item < end; item++)
		count += is_large_parameter(item);
	for (const struct item *item = construct->items; item < end; item++) {
		if (is_large_parameter(item) && !is_named(item))
			site_define_parameter(keys + item->argument, construct->origin.caller,
					      position, count);
		position += is_large_parameter(item);
	}
	registry_lock();
	pointer_map_put(names, (uintptr_t)construct->kernel, keys);
	registry_unlock();
	return keys;
}

static void name_parameters(struct construct *construct)
{
	static struct pointer_map names;
	const char *keys = pointer_map_get(&names, (uintptr_t)construct->kernel);

	for (size_t i = 0; i < construct->item_count; i++) {
		struct item *item = &construct->items[i];

		if (!is_large_parameter(item) || is_named(item) ||
		    !site_of_variable(item->name)->is_fortran)
			continue;
		keys = keys ?: define_parameters(&names, construct);
		if (site_of_variable(keys + item->argument)->id)
			item->name = keys + item->argument;
	}
}

static bool is_data(const struct item *item)
{
	if (item[-1].type & MAP_POINTER)
		return true;
	return (item[-1].type & MAP_MEMBER) && item->base == item[-1].base &&
	       item->begin != item->base && !(item->type & (MAP_MEMBER | MAP_ATTACH | MAP_PARAM));
}

/* Marks the members before the data that are its descriptor, and gives all of them one name. */
static void join(const struct item *span, struct item *data)
{
	const uintptr_t descriptor = data[-1].begin;
	struct item *first = data;

	while (first - 1 > span && (first[-1].type & MAP_MEMBER) &&
	       (first[-1].begin == descriptor ||
		(first[-1].begin == descriptor + sizeof(void *) && (data[-1].type & MAP_POINTER))))
		(--first)->type |= MAP_DESCRIPTOR;

	const char *name = is_named(first) ? first->name : span->name;

	for (struct item *item = first; item <= data; item++) {
		if (!is_named(item))
			item->name = name;
	}
}

/* Returns the item after the last that belongs to the span. */
static struct item *complete_span(struct item *span, const struct item *end)
{
	struct item *after = span + 1;
	bool has_values = false;

	for (; after < end && ((after->type & MAP_MEMBER) || is_data(after)); after++) {
		if (is_data(after))
			join(span, after);
	}
	for (const struct item *item = span + 1; item < after; item++)
		has_values |= (item->type & (MAP_MEMBER | MAP_DESCRIPTOR)) == MAP_MEMBER;
	if (after == span + 1)
		return after;
	if (!has_values && !(span->type & (MAP_TO | MAP_FROM)))
		span->type |= MAP_DESCRIPTOR;
	if (!is_named(span))
		span->name = span[1].name;
	return after;
}

void fortran_items_complete(struct construct *construct)
{
	const struct item *end = construct->items + construct->item_count;

	if (construct->kernel)
		name_parameters(construct);
	for (struct item *item = construct->items; item < end;)
		item = site_of_variable(item->name)->is_fortran ? complete_span(item, end)
								: item + 1;
	for (const struct item *item = construct->items;
	     construct->kind == CONSTRUCT_update && item < end; item++) {
		if ((item->type & (MAP_TO | MAP_FROM)) && !(item->type & MAP_DESCRIPTOR) &&
		    site_of_variable(item->name)->is_fortran)
			strided_item_check_fortran(construct, item);
	}
}
