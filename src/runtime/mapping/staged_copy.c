#include "src/runtime/mapping/staged_copy.h"

#include <stdlib.h>
#include <string.h>

struct staging *staging_new(const struct transfer *transfer, enum staging_action action)
{
	struct staging *staging = must_resize(NULL, 1, sizeof(*staging) + transfer->size);

	staging->action = action;
	staging->transfer = *transfer;
	staging->mapping_id = transfer->mapping ? transfer->mapping->id : 0;
	return staging;
}

static void deliver(const struct staging *staging)
{
	const struct transfer *transfer = &staging->transfer;
	const uintptr_t end = transfer->host + transfer->size;
	uintptr_t done = transfer->host;
	size_t count;
	const struct attachment *pointers = attachments_within(
		transfer->mapping->attachments, transfer->host, transfer->size, &count);

	for (size_t i = 0; i <= count; i++) {
		const uintptr_t next = i < count ? pointers[i].pointer : end;

		if (next > done)
			memcpy((void *)done, staging->bytes + (done - transfer->host), next - done);
		done = next + sizeof(void *);
	}
}

static void confirm(const struct staging *staging)
{
	struct attachment *attachment =
		attachments_obtain(&staging->transfer.mapping->attachments, staging->transfer.host);

	if (!memcmp(&attachment->device_value, staging->bytes, sizeof(attachment->device_value)))
		attachment->is_written = true;
}

static void finish(struct staging *staging, bool has_arrived)
{
	struct mapping *mapping = staging->transfer.mapping;

	if (has_arrived && staging->action != STAGING_NONE) {
		lock_acquire(&mapping->lock);
		if (mapping->id == staging->mapping_id)
			(staging->action == STAGING_DELIVER ? deliver : confirm)(staging);
		lock_release(&mapping->lock);
	}
	free(staging);
}

void staging_finish_all(struct construct *construct)
{
	while (construct->staging) {
		struct staging *staging = construct->staging;

		construct->staging = staging->next;
		finish(staging, construct->outcome != OUTCOME_failed);
	}
}

void staging_finish_after_copy(struct construct *construct, struct staging *staging)
{
	staging->next = construct->staging;
	construct->staging = staging;
	if (!construct->is_queue_busy)
		staging_finish_all(construct);
}
