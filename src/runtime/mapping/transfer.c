#include "src/runtime/mapping/transfer.h"

#include <stdlib.h>
#include <string.h>

enum staging_action {
	STAGING_NONE,
	STAGING_DELIVER, /* Move the bytes to the host's range, around its attached pointers. */
	STAGING_CONFIRM, /* The pointer at the start of the range is now attached. */
};

/* Bytes that differ from the host's own, on their way to or from the device. */
struct staging {
	struct staging *next;
	enum staging_action action;
	struct transfer transfer;
	uint64_t mapping_id;
	unsigned char bytes[];
};

static struct staging *staging_new(const struct transfer *transfer, enum staging_action action)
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

void transfers_finish(struct construct *construct)
{
	while (construct->staging) {
		struct staging *staging = construct->staging;

		construct->staging = staging->next;
		finish(staging, construct->outcome != OUTCOME_failed);
	}
}

static void finish_after_copy(struct construct *construct, struct staging *staging)
{
	staging->next = construct->staging;
	construct->staging = staging;
	if (!construct->is_queue_busy)
		transfers_finish(construct);
}

static inline void announce(const struct construct *construct, const struct transfer *transfer,
			    enum direction direction)
{
	EMIT(transfer, .direction = direction, .size = transfer->size, .cause = transfer->cause,
	     .mapping = transfer->mapping ? transfer->mapping->id : 0,
	     .variable = construct->item ? site_of_variable(construct->item->name)->id : 0,
	     .host = transfer->host, .device_address = transfer->device);
}

static inline void send_bytes(struct construct *construct, const struct transfer *transfer,
			      const void *bytes)
{
	const struct device *device = construct->device;
	struct offtrace_queue *queue = construct_queue(construct);
	struct offtrace_error error;

	announce(construct, transfer, DIRECTION_to_device);
	if (unlikely(!device->ops->copy_to_device(device->handle, queue, (void *)transfer->device,
						  bytes, transfer->size, error_clear(&error))))
		construct_fail(construct, "copy to memory", &error);
}

static inline void receive_bytes(struct construct *construct, const struct transfer *transfer,
				 void *bytes)
{
	const struct device *device = construct->device;
	struct offtrace_queue *queue = construct_queue(construct);
	struct offtrace_error error;

	announce(construct, transfer, DIRECTION_from_device);
	if (unlikely(!device->ops->copy_from_device(device->handle, queue, bytes,
						    (const void *)transfer->device, transfer->size,
						    error_clear(&error))))
		construct_fail(construct, "copy from memory", &error);
}

static inline bool holds_pointers(const struct transfer *transfer)
{
	struct mapping *mapping = transfer->mapping;
	size_t count;

	if (likely(!mapping || !load_relaxed(&mapping->has_attachments)))
		return false;
	lock_acquire(&mapping->lock);
	attachments_within(mapping->attachments, transfer->host, transfer->size, &count);
	lock_release(&mapping->lock);
	return count;
}

/* A range can begin or end in the middle of a pointer. */
static void patch(struct staging *staging, const struct attachment *attachment)
{
	for (size_t i = 0; i < sizeof(attachment->device_value); i++) {
		const uintptr_t offset = attachment->pointer + i - staging->transfer.host;

		if (offset < staging->transfer.size)
			staging->bytes[offset] =
				((const unsigned char *)&attachment->device_value)[i];
	}
}

static __attribute__((noinline)) void send_with_device_pointers(struct construct *construct,
								const struct transfer *transfer)
{
	struct staging *staging = staging_new(transfer, STAGING_NONE);
	struct mapping *mapping = transfer->mapping;
	size_t count;

	memcpy(staging->bytes, (const void *)transfer->host, transfer->size);
	lock_acquire(&mapping->lock);

	const struct attachment *pointers =
		attachments_within(mapping->attachments, transfer->host, transfer->size, &count);

	for (size_t i = 0; i < count; i++)
		patch(staging, &pointers[i]);
	lock_release(&mapping->lock);
	send_bytes(construct, transfer, staging->bytes);
	finish_after_copy(construct, staging);
}

void transfer_to_device(struct construct *construct, const struct transfer *transfer)
{
	if (holds_pointers(transfer))
		send_with_device_pointers(construct, transfer);
	else
		send_bytes(construct, transfer, (const void *)transfer->host);
}

void transfer_from_device(struct construct *construct, const struct transfer *transfer)
{
	if (!holds_pointers(transfer)) {
		receive_bytes(construct, transfer, (void *)transfer->host);
		return;
	}

	struct staging *staging = staging_new(transfer, STAGING_DELIVER);

	receive_bytes(construct, transfer, staging->bytes);
	finish_after_copy(construct, staging);
}

void transfer_pointer(struct construct *construct, const struct transfer *transfer, uint64_t value)
{
	struct staging *staging =
		staging_new(transfer, transfer->mapping ? STAGING_CONFIRM : STAGING_NONE);

	memcpy(staging->bytes, &value, sizeof(value));
	memcpy(staging->bytes + sizeof(value), (const void *)(transfer->host + sizeof(value)),
	       transfer->size - sizeof(value));
	send_bytes(construct, transfer, staging->bytes);
	finish_after_copy(construct, staging);
}
