#include "src/runtime/mapping/transfer.h"

#include <string.h>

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
	staging_finish_after_copy(construct, staging);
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
	staging_finish_after_copy(construct, staging);
}

void transfer_pointer(struct construct *construct, const struct transfer *transfer, uint64_t value)
{
	struct staging *staging =
		staging_new(transfer, transfer->mapping ? STAGING_CONFIRM : STAGING_NONE);

	memcpy(staging->bytes, &value, sizeof(value));
	memcpy(staging->bytes + sizeof(value), (const void *)(transfer->host + sizeof(value)),
	       transfer->size - sizeof(value));
	send_bytes(construct, transfer, staging->bytes);
	staging_finish_after_copy(construct, staging);
}
