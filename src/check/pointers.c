#include "src/check/pointers.h"

#include <string.h>

#include "src/check/memory/host_memory.h"

/* An array of structs shows its pointers in its first elements. */
#define SEARCHED_BYTES ((size_t)2048)

/* A GPU can use pinned and managed memory, and on some systems any. */
static bool device_can_use(const struct layer *layer, uintptr_t address)
{
	return runtime.has_unified_memory() || address_is_on_device(address) ||
	       (!layer->is_host && layer->plugin->is_accessible &&
		layer->plugin->is_accessible(layer->inner, (const void *)address, 1));
}

static void pointer_report(const struct layer *layer, uintptr_t address,
			   struct event_host_pointer fields)
{
	if (device_can_use(layer, address))
		return;
	fields.header.type = EVENT_host_pointer;
	fields.region = host_memory_region(address);
	fields.pointee = mirror_id_on_host(layer, range_at(address, 1));
	fields.follows = fields.pointee ? 0 : mirror_id_on_host(layer, range_at(address - 1, 1));
	runtime.emit(&fields.header);
}

static bool items_hold_pointer(const struct named_items *items, uintptr_t address)
{
	for (size_t index = 0; index < items->count; index++)
		if (items->list[index].pointer == address)
			return true;
	return false;
}

void pointers_report_items(const struct layer *layer, const struct named_items *items)
{
	for (const struct named_item *item = items->list; item < items->list + items->count; item++)
		if (item->pointer)
			pointer_report(layer, item->pointer,
				       (struct event_host_pointer){.route = ROUTE_item,
								   .variable = item->variable,
								   .type = item->type});
}

/* A value that no clause names is more likely a number. */
static bool item_passes_host_address(uint32_t type, uintptr_t base)
{
	if ((type & (MAP_LITERAL | MAP_PTR_AND_OBJ)) != MAP_LITERAL)
		return false;
	return type & MAP_IMPLICIT ? host_memory_starts_heap_block(base)
				   : host_memory_is_likely_data(base);
}

void pointers_report_arguments(const struct layer *layer, const struct named_items *items)
{
	uint32_t type;
	uintptr_t base;

	for (size_t index = 0; runtime.read_item(index, &type, &base); index++) {
		if (!item_passes_host_address(type, base) || items_hold_pointer(items, base))
			continue;

		/* The sites' mutex comes before the lock. */
		uint32_t variable = runtime.variable_of_item(index);

		layers_lock();
		pointer_report(
			layer, base,
			(struct event_host_pointer){.route = ROUTE_argument, .variable = variable});
		layers_unlock();
	}
}

void pointers_mark_attached(struct mirror *mirror)
{
	size_t size = smaller(range_size(mirror->device), SEARCHED_BYTES);
	const char *bytes = mirror_view(mirror, range_at(0, size));
	uintptr_t value;

	for (size_t at = 0; bytes && at + sizeof(value) <= size; at += sizeof(value)) {
		memcpy(&value, bytes + at, sizeof(value));
		if (address_is_on_device(value))
			marks_set(&mirror->pointers, range_at(at, sizeof(value)));
	}
}

static bool members_hold_value(const struct member_pointers *found, uintptr_t value)
{
	for (size_t index = 0; index < found->count; index++)
		if (found->list[index].value == value)
			return true;
	return false;
}

void pointers_find_members(struct layer *layer, struct holder holder,
			   const struct named_items *items, struct member_pointers *found)
{
	uintptr_t value;
	struct range searched =
		range_common(holder.device, range_at(round_up(holder.device.begin, sizeof(value)),
						     SEARCHED_BYTES));
	const char *bytes = range_size(searched) ? layer_view(layer, searched, searched) : NULL;

	if (!bytes || found->count == MEMBER_POINTER_LIMIT)
		return;
	for (size_t at = 0; at + sizeof(value) <= range_size(searched); at += sizeof(value)) {
		memcpy(&value, bytes + at, sizeof(value));
		if (host_memory_is_likely_data(value) && !address_is_on_device(value) &&
		    !items_hold_pointer(items, value) && !members_hold_value(found, value)) {
			found->list[found->count++] =
				(struct member_pointer){holder, searched.begin + at, value};
			return;
		}
	}
}

void pointers_find_named_members(struct layer *layer, const struct named_items *items,
				 struct member_pointers *found)
{
	for (const struct named_item *item = items->list; item < items->list + items->count;
	     item++) {
		bool is_like_pointer =
			item->type & MAP_IMPLICIT && range_size(item->host) == sizeof(void *);
		const struct mirror *mirror = is_like_pointer ? mirror_by_id(item->mapping) : NULL;

		if (!mirror)
			continue;

		struct range offsets = range_within(item->host, mirror->host);

		pointers_find_members(layer,
				      (struct holder){range_at(mirror->device.begin + offsets.begin,
							       range_size(offsets)),
						      item->mapping, item->variable, item->type},
				      items, found);
	}
}

/* A device that cannot be read has just had a kernel fault, perhaps on this very pointer. */
static bool member_is_still_there(struct layer *layer, const struct member_pointer *member)
{
	struct range word = range_at(member->address, sizeof(member->value));

	if (!block_at(layer, word.begin) && !mirror_on_device(layer, word))
		return false;

	const char *bytes = layer_view(layer, word, word);

	return !bytes || !memcmp(bytes, &member->value, sizeof(member->value));
}

void pointers_report_members(struct layer *layer, const struct member_pointers *found)
{
	for (const struct member_pointer *member = found->list; member < found->list + found->count;
	     member++)
		if (member_is_still_there(layer, member))
			pointer_report(
				layer, member->value,
				(struct event_host_pointer){.route = ROUTE_member,
							    .variable = member->holder.variable,
							    .type = member->holder.type,
							    .mapping = member->holder.mapping,
							    .offset = member->address -
								      member->holder.device.begin});
}
