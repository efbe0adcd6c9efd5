/* Pointer attachment, in the form of clang 14 to 21 and of mappers, and in that of clang 22. */
#include <string.h>

#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/global_mappings.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/transfer.h"

struct target {
	uint64_t mapping_id; /* 0 if the pointee has no mapping. */
	uint64_t device_value;
};

/* Takes the pointer's mapping locked. More than 8 bytes are a Fortran descriptor. */
static void attach(struct construct *construct, struct mapping *mapping, uintptr_t pointer,
		   size_t size, struct target target)
{
	struct attachment *attachment = attachments_obtain(&mapping->attachments, pointer);
	const struct transfer transfer = {CAUSE_pointer, mapping, pointer,
					  mapping_translate(mapping, pointer), size};
	const bool is_attached = attachment->is_written && size == sizeof(void *) &&
				 attachment->device_value == target.device_value;

	store_relaxed(&mapping->has_attachments, true);
	attachment->device_value = target.device_value;
	attachment->is_written = is_attached || shadow;
	lock_release(&mapping->lock);
	if (is_attached)
		return;
	EMIT(map_attach, .mapping = mapping->id,
	     .variable = site_of_variable(construct->item->name)->id, .pointer = pointer,
	     .pointee = target.mapping_id, .device_value = target.device_value);
	if (mapping->kind == MAPPING_global)
		globals_share_link(construct->device, pointer);
	transfer_pointer(construct, &transfer, target.device_value);
}

static bool holds(const struct mapping *mapping, uintptr_t pointer, size_t size)
{
	return mapping->begin <= pointer && pointer + size <= mapping->end;
}

static void attach_within(struct construct *construct, const struct item *holder, uintptr_t pointer,
			  struct target target)
{
	struct mapping *mapping = holder->mapping;

	lock_acquire(&mapping->lock);
	if (mapping->id == holder->mapping_id && holds(mapping, pointer, sizeof(void *)))
		attach(construct, mapping, pointer, sizeof(void *), target);
	else
		lock_release(&mapping->lock);
}

void map_attach_field(struct construct *construct, const struct item *holder, uintptr_t pointer,
		      uint64_t device_value)
{
	attach_within(construct, holder, pointer, (struct target){0, device_value});
}

/* An empty section that is not mapped leaves a null pointer on the device, as it does with LLVM. */
static void attach_pair(struct construct *construct, const struct item *pointer,
			const struct item *pointee)
{
	const struct target target = {pointee->mapping_id,
				      pointee->device_begin ? item_device_base(pointee) : 0};

	construct->item = pointee;
	if (pointer->mapping)
		attach_within(construct, pointer, pointer->begin, target);
}

/* Only a global pointer is worth an event, since a local one is usually not mapped. */
static void note_unmapped_pointer(const struct item *item)
{
	if (LISTENING(map_miss) && registry_library_at((const void *)item->base))
		EMIT(map_miss, .variable = site_of_variable(item->name)->id, .host = item->base,
		     .size = item->size, .type = item->type, .reason = MISS_absent);
}

/* The item's base is the pointer's address, and its begin the pointee. */
static void attach_if_due(struct construct *construct, const struct item *item)
{
	struct mapping *mapping = claims_find(construct, item->begin, 0);
	uintptr_t value;

	if (!mapping)
		return;
	memcpy(&value, (const void *)item->base, sizeof(value));

	const struct target target = {mapping->id, mapping_translate(mapping, value)};
	const bool is_due = mapping->creator == construct->token || (item->type & MAP_ALWAYS) ||
			    settings.attach_always;

	lock_release(&mapping->lock);
	construct->item = item;
	mapping = claims_find(construct, item->base, item->size);
	if (!mapping)
		note_unmapped_pointer(item);
	else if (holds(mapping, item->base, item->size) &&
		 (is_due || mapping->creator == construct->token))
		attach(construct, mapping, item->base, item->size, target);
	else
		lock_release(&mapping->lock);
}

void map_attach(struct construct *construct)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		const struct item *item = &construct->items[i];

		if (item->type & MAP_POINTER)
			attach_pair(construct, item, item + 1);
		else if ((item->type & (MAP_ATTACH | MAP_FIRSTPRIVATE)) == MAP_ATTACH &&
			 item->size >= sizeof(void *))
			attach_if_due(construct, item);
	}
}
