#include "src/check/pointers/suspects.h"

#include <stdlib.h>
#include <string.h>

#include "src/check/memory/host_memory.h"

/* An array of structs shows its pointers in its first elements. */
#define SEARCHED_BYTES ((size_t)2048)

/* A GPU can use pinned and managed memory, and on some systems any; but never the host's code. */
static bool device_can_use(const struct layer *layer, uintptr_t address)
{
	return runtime.has_unified_memory() || address_is_on_device(address) ||
	       (!layer->is_host && layer->plugin->is_accessible &&
		layer->plugin->is_accessible(layer->inner, (const void *)address, 1));
}

static bool is_code(enum host_region region)
{
	return region == REGION_code || region == REGION_vtable;
}

static struct range_set allowed_code;

void suspects_allow_code(struct range host)
{
	struct range *kept = must_allocate(1, sizeof(*kept));

	*kept = host;
	if (!range_set_add(&allowed_code, kept))
		free(kept);
}

static bool is_harmless(const struct layer *layer, uintptr_t value, enum host_region region)
{
	if (is_code(region))
		return range_set_find(&allowed_code, range_at(value, 1));
	return region == REGION_none || region == REGION_image || device_can_use(layer, value);
}

static struct suspect *add(struct suspects *suspects, const struct layer *layer,
			   struct suspect suspect)
{
	struct event_host_pointer *event = &suspect.event;
	const uintptr_t value = suspect.value;

	event->header.type = EVENT_host_pointer;
	event->region = host_memory_region(value);
	if (suspects->count == SUSPECT_LIMIT || is_harmless(layer, value, event->region))
		return NULL;
	event->pointee = mirror_id_on_host(layer, range_at(value, 1));
	event->follows = event->pointee ? 0 : mirror_id_on_host(layer, range_at(value - 1, 1));
	if (!suspects->list)
		suspects->list = must_allocate(SUSPECT_LIMIT, sizeof(suspect));
	suspects->list[suspects->count] = suspect;
	return &suspects->list[suspects->count++];
}

static bool has_value(const struct suspects *suspects, uintptr_t value)
{
	FOR_EACH_SUSPECT(suspect, suspects)
	if (suspect->value == value)
		return true;
	return false;
}

void suspects_add_items(struct suspects *suspects, const struct launch *launch)
{
	const struct named_items *items = &launch->items;

	for (const struct named_item *item = items->list; item < items->list + items->count; item++)
		if (item->pointer)
			add(suspects, launch->reach.layer,
			    (struct suspect){.event = {.route = ROUTE_item,
						       .variable = item->variable,
						       .type = item->type},
					     .value = item->pointer});
}

/* A value that no clause names is more likely a number. */
static bool item_passes_host_address(uint32_t type, uintptr_t base)
{
	if ((type & (MAP_LITERAL | MAP_PTR_AND_OBJ)) != MAP_LITERAL)
		return false;
	if (host_memory_is_likely_code(base))
		return true;
	return type & MAP_IMPLICIT ? host_memory_starts_heap_block(base)
				   : host_memory_is_likely_data(base);
}

void suspects_add_arguments(struct suspects *suspects, const struct launch *launch)
{
	uint32_t type;
	uintptr_t base;

	for (size_t index = 0; runtime.read_item(index, &type, &base); index++)
		if (item_passes_host_address(type, base) && !has_value(suspects, base))
			add(suspects, launch->reach.layer,
			    (struct suspect){
				    .event.route = ROUTE_argument, .value = base, .item = index});
}

static struct suspect *add_member(struct suspects *suspects, const struct layer *layer,
				  struct holder holder, uintptr_t address, uintptr_t value)
{
	const struct mirror *mirror = mirror_by_id(holder.mapping);

	return add(suspects, layer,
		   (struct suspect){.event = {.route = ROUTE_member,
					      .variable = holder.variable,
					      .type = holder.type,
					      .mapping = holder.mapping,
					      .offset = address - holder.device.begin},
				    .value = value,
				    .address = address,
				    .holder = holder.device,
				    .is_of_global = mirror && mirror->image});
}

static struct range searched_part(struct range device)
{
	return range_common(device,
			    range_at(round_up(device.begin, sizeof(uintptr_t)), SEARCHED_BYTES));
}

void suspects_add_members(struct suspects *suspects, struct layer *layer, struct holder holder)
{
	const struct range searched = searched_part(holder.device);
	const char *bytes = range_size(searched) ? layer_view(layer, searched, searched) : NULL;
	bool has_data = false, has_code = false;
	uintptr_t value;

	for (size_t at = 0; bytes && at + sizeof(value) <= range_size(searched);
	     at += sizeof(value)) {
		memcpy(&value, bytes + at, sizeof(value));
		if (has_value(suspects, value))
			continue;
		if (!has_data && host_memory_is_likely_data(value))
			has_data = add_member(suspects, layer, holder, searched.begin + at, value);
		else if (!has_code && host_memory_is_likely_code(value))
			has_code = add_member(suspects, layer, holder, searched.begin + at, value);
	}
}

static struct holder holder_of_mirror(const struct mirror *mirror)
{
	return (struct holder){mirror->device, mirror->id.begin, mirror->variable, 0};
}

void suspects_add_global(struct suspects *suspects, struct mirror *mirror)
{
	uintptr_t host[SEARCHED_BYTES / sizeof(uintptr_t)];
	const struct range offsets = range_at(
		0, round_down(smaller(range_size(mirror->host), sizeof(host)), sizeof(*host)));
	struct suspect *suspect = NULL;

	suspects_add_members(suspects, mirror->layer, holder_of_mirror(mirror));
	if (!range_size(offsets) || !host_memory_read_mapped(host, mirror, offsets))
		return;
	for (size_t index = 0; !suspect && index < range_size(offsets) / sizeof(*host); index++) {
		const struct range word = range_at(index * sizeof(*host), sizeof(*host));
		const char *bytes =
			host_memory_is_likely_data(host[index]) ? mirror_view(mirror, word) : NULL;

		if (bytes && !memcmp(bytes, &(uintptr_t){0}, sizeof(*host)))
			suspect = add_member(suspects, mirror->layer, holder_of_mirror(mirror),
					     mirror->device.begin + word.begin, host[index]);
	}
	if (suspect)
		suspect->event.is_null = true;
}

void suspects_add_named_members(struct suspects *suspects, const struct launch *launch)
{
	const struct named_items *items = &launch->items;

	for (const struct named_item *item = items->list; item < items->list + items->count;
	     item++) {
		const bool is_like_pointer =
			item->type & MAP_IMPLICIT && range_size(item->host) == sizeof(void *);
		const struct mirror *mirror = is_like_pointer ? mirror_by_id(item->mapping) : NULL;

		if (!mirror)
			continue;

		const struct range offsets = range_within(item->host, mirror->host);

		suspects_add_members(suspects, launch->reach.layer,
				     (struct holder){range_at(mirror->device.begin + offsets.begin,
							      range_size(offsets)),
						     item->mapping, item->variable, item->type});
	}
}

struct suspect *suspects_add_word(struct suspects *suspects, struct layer *layer, uintptr_t address)
{
	const struct mirror *mirror = mirror_on_device(layer, range_at(address, 1));
	const struct block *block = block_at(layer, address);
	uintptr_t value;

	if ((!mirror && !block) || !host_memory_read(&value, address, sizeof(value)) ||
	    !(host_memory_is_likely_data(value) || host_memory_is_likely_code(value)))
		return NULL;
	return add_member(suspects, layer,
			  mirror ? holder_of_mirror(mirror)
				 : (struct holder){block->section, 0, block->identity.variable, 0},
			  address, value);
}

void suspects_mark_attached(struct mirror *mirror)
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

static bool may_be_litter(const struct suspect *suspect)
{
	return suspect->event.route == ROUTE_member && !suspect->is_of_global && !suspect->code;
}

/* Naming a variable or a place takes the sites' mutex, which comes before the layers' lock. */
void suspects_announce(struct suspects *suspects, const struct launch *launch)
{
	FOR_EACH_SUSPECT(suspect, suspects)
	{
		struct event_host_pointer *event = &suspect->event;

		if (suspect->is_unused || may_be_litter(suspect))
			continue;
		if (event->route == ROUTE_argument)
			event->variable = runtime.variable_of_item(suspect->item);
		/* A site is the address after a call, so one byte into the instruction will do. */
		if (suspect->code)
			event->statement = runtime.site_in_kernel((const char *)suspect->code + 1,
								  launch->site.kernel,
								  launch->reach.layer->number);
		runtime.emit(&event->header);
	}
}

/* A device that cannot be read has just had a kernel fault, perhaps on this very pointer. */
static bool member_is_still_there(struct layer *layer, const struct suspect *member)
{
	struct range word = range_at(member->address, sizeof(member->value));

	if (!block_at(layer, word.begin) && !mirror_on_device(layer, word))
		return false;

	const char *bytes = layer_view(layer, word, word);

	return !bytes || !memcmp(bytes, &member->value, sizeof(member->value));
}

void suspects_conclude(struct suspects *suspects, const struct launch *launch)
{
	if (!suspects->list)
		return;
	layers_lock();
	FOR_EACH_SUSPECT(suspect, suspects)
	{
		if (suspect->event.use == POINTER_called ||
		    (!suspect->is_unused && may_be_litter(suspect) &&
		     member_is_still_there(launch->reach.layer, suspect)))
			runtime.emit(&suspect->event.header);
	}
	layers_unlock();
	free(suspects->list);
}
