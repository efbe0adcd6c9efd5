#include "src/runtime/shadow/host_pointers.h"

#include <string.h>

#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/mapping_table.h"
#include "src/runtime/shadow/deviations.h"

static void list_pointers(struct observed_call *call, const struct item *item)
{
	struct mapping *mapping =
		table_find(call->construct.thread, call->construct.device, item->begin, item->size);
	size_t count;

	if (!mapping)
		return;

	const struct attachment *pointers =
		attachments_within(mapping->attachments, item->begin, item->size, &count);

	for (size_t i = 0; i < count && !mapping->is_excused; i++) {
		struct span pointer = deviation_about(DEVIATION_pointer_overwritten, item, mapping);

		pointer.host_pointer = (const void *)pointers[i].pointer;
		pointer.direction = DIRECTION_from_device;
		spans_add(&call->host_pointers, pointer);
	}
	lock_release(&mapping->lock);
}

void host_pointers_remember(struct observed_call *call)
{
	const struct construct *construct = &call->construct;

	for (size_t i = 0; call->is_heard && i < construct->item_count; i++) {
		if ((construct->items[i].type & (MAP_FROM | MAP_NOT_MAPPED | MAP_STRIDED)) ==
		    MAP_FROM)
			list_pointers(call, &construct->items[i]);
	}
	for (size_t i = 0; i < call->host_pointers.count; i++) {
		struct span *pointer = &call->host_pointers.list[i];

		memcpy(&pointer->host_value, pointer->host_pointer, sizeof(void *));
	}
}

void host_pointers_check(struct observed_call *call)
{
	for (size_t i = 0; i < call->host_pointers.count; i++) {
		struct span pointer = call->host_pointers.list[i];

		if (!memcmp(pointer.host_pointer, &pointer.host_value, sizeof(void *)))
			continue;
		pointer.awaited_block = 0;
		pointer.size = sizeof(void *);
		spans_add(&call->suspected, pointer);
	}
	spans_free(&call->host_pointers);
}
