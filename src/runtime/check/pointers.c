#include "src/runtime/check/pointers.h"

#include <string.h>

#include "src/runtime/check/host_memory.h"
#include "src/runtime/emit.h"

/* An array of structs shows its pointers in its first elements. */
#define SEARCHED_BYTES ((size_t)2048)

static bool is_device_address(uintptr_t address)
{
	for (const struct layer *layer = layers_first(); layer; layer = layer->next)
		if (block_at(layer, address) || mirror_on_device(layer, range_at(address, 1)))
			return true;
	return false;
}

/* A GPU can use pinned and managed memory, and on some systems any. */
static bool device_can_use(const struct layer *layer, uintptr_t address)
{
	const struct device *device = layer->device;

	return is_device_address(address) ||
	       (!layer->is_host && device->plugin->is_accessible &&
		device->plugin->is_accessible(device->plugin_handle, (const void *)address, 1));
}

static void pointer_report(const struct layer *layer, uintptr_t address,
			   struct event_host_pointer facts)
{
	if (!LISTENING(host_pointer) || device_can_use(layer, address))
		return;
	facts.header.type = EVENT_host_pointer;
	facts.region = host_memory_region(address);
	facts.pointee = mirror_id_on_host(layer, range_at(address, 1));
	facts.follows = facts.pointee ? 0 : mirror_id_on_host(layer, range_at(address - 1, 1));
	emit(&facts.header);
}

static bool items_hold_pointer(const struct named_items *items, uintptr_t address)
{
	for (size_t index = 0; index < items->count; index++)
		if (items->list[index].pointer == address)
			return true;
	return false;
}

void pointers_report_direct(struct layer *layer, const struct named_items *items,
			    const struct offtrace_launch *launch)
{
	for (const struct named_item *item = items->list; item < items->list + items->count; item++)
		if (item->pointer)
			pointer_report(layer, item->pointer,
				       (struct event_host_pointer){.route = ROUTE_item,
								   .variable = item->variable,
								   .type = item->type});
	for (uint32_t index = launch->has_environment; index < launch->argument_count; index++) {
		uintptr_t value = launch->arguments[index];

		if (host_memory_starts_heap_block(value) && !items_hold_pointer(items, value))
			pointer_report(layer, value,
				       (struct event_host_pointer){.route = ROUTE_argument});
	}
}

/* Returns `fallback` if the device cannot be read, as after a kernel that has faulted. */
static uintptr_t mirror_word(struct mirror *mirror, size_t offset, uintptr_t fallback)
{
	const char *bytes = mirror_view(mirror, range_at(offset, sizeof(fallback)));

	if (bytes)
		memcpy(&fallback, bytes, sizeof(fallback));
	return fallback;
}

void pointers_find_members(struct mirror *mirror, const struct named_items *items,
			   struct member_pointers *found)
{
	size_t size = smaller(range_size(mirror->host), SEARCHED_BYTES);

	if (!mirror_view(mirror, range_at(0, size)))
		return;
	for (size_t at = -mirror->host.begin % sizeof(uintptr_t);
	     at + sizeof(uintptr_t) <= size && found->count < MEMBER_POINTER_LIMIT;
	     at += sizeof(uintptr_t)) {
		uintptr_t value = mirror_word(mirror, at, 0);

		if (host_memory_is_likely_data(value) && !is_device_address(value) &&
		    !items_hold_pointer(items, value)) {
			found->list[found->count++] =
				(struct member_pointer){mirror->id.begin, at, value};
			return;
		}
	}
}

void pointers_report_members(const struct member_pointers *found)
{
	for (const struct member_pointer *member = found->list; member < found->list + found->count;
	     member++) {
		struct mirror *mirror = mirror_by_id(member->mapping);

		if (mirror && mirror_word(mirror, member->offset, member->value) == member->value)
			pointer_report(mirror->layer, member->value,
				       (struct event_host_pointer){.route = ROUTE_member,
								   .variable = mirror->variable,
								   .mapping = member->mapping,
								   .offset = member->offset});
	}
}
