#include "src/runtime/mapping/transfer.h"

#include <string.h>
#include <sys/param.h>

#include "src/runtime/base/runtime_settings.h"

/* A piece that is staged stays in the cache, and one that is not is worth a call of the driver. */
#define LONGEST_STAGED (256 << 10)
#define SHORTEST_DIRECT (64 << 10)

static inline void begin_copy(struct construct *construct, const struct transfer *transfer,
			      enum direction direction)
{
	construct_queue(construct);
	EMIT(transfer, .direction = direction, .size = transfer->size, .cause = transfer->cause,
	     .mapping = transfer->mapping ? transfer->mapping->id : 0,
	     .variable = construct->item ? site_of_variable(construct->item->name)->id : 0,
	     .host = transfer->host, .device_address = transfer->device);
}

static inline void send_bytes(struct construct *construct, const struct transfer *transfer,
			      const void *bytes)
{
	const struct device *device = construct->device;
	struct offtrace_queue *queue = construct->queue;
	struct offtrace_error error;

	if (unlikely(!device->ops->copy_to_device(device->handle, queue, (void *)transfer->device,
						  bytes, transfer->size, error_clear(&error))))
		construct_fail(construct, "copy to memory", &error);
}

static inline void receive_bytes(struct construct *construct, const struct transfer *transfer,
				 void *bytes)
{
	const struct device *device = construct->device;
	struct offtrace_queue *queue = construct->queue;
	struct offtrace_error error;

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

static void send_with_device_pointers(struct construct *construct, const struct transfer *transfer)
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

static void receive_around_pointers(struct construct *construct, const struct transfer *transfer)
{
	struct staging *staging = staging_new(transfer, STAGING_DELIVER);

	receive_bytes(construct, transfer, staging->bytes);
	staging_finish_after_copy(construct, staging);
}

static inline void copy_bytes(struct construct *construct, const struct transfer *transfer,
			      enum direction direction, bool is_staged)
{
	if (unlikely(is_staged))
		(direction == DIRECTION_to_device ? send_with_device_pointers
						  : receive_around_pointers)(construct, transfer);
	else if (direction == DIRECTION_to_device)
		send_bytes(construct, transfer, (const void *)transfer->host);
	else
		receive_bytes(construct, transfer, (void *)transfer->host);
}

/* Shortens the range to its first piece, and returns whether that holds pointers. */
static bool cut_piece(struct transfer *piece)
{
	struct mapping *mapping = piece->mapping;
	size_t count;

	lock_acquire(&mapping->lock);

	const struct attachment *pointers =
		attachments_within(mapping->attachments, piece->host, piece->size, &count);
	const bool is_staged = count && pointers->pointer < piece->host + SHORTEST_DIRECT;

	if (is_staged) {
		attachments_within(mapping->attachments, piece->host,
				   MIN(piece->size, LONGEST_STAGED), &count);
		piece->size = MIN(piece->size,
				  pointers[count - 1].pointer + sizeof(void *) - piece->host);
	} else if (count) {
		piece->size = pointers->pointer - piece->host;
	}
	lock_release(&mapping->lock);
	return is_staged;
}

/* The pieces have the queue to themselves, so that their times add up to one copy's. */
static __attribute__((noinline)) void
copy_in_pieces(struct construct *construct, const struct transfer *whole, enum direction direction)
{
	const struct item *item = construct->item;

	construct_wait(construct);
	construct->item = item;
	begin_copy(construct, whole, direction);
	for (size_t done = 0; done < whole->size;) {
		struct transfer piece = {whole->cause, whole->mapping, whole->host + done,
					 whole->device + done, whole->size - done};
		const bool is_staged = cut_piece(&piece);

		copy_bytes(construct, &piece, direction, is_staged);
		done += piece.size;
	}
	construct->is_in_pieces = true;
	construct_wait(construct);
	construct->is_in_pieces = false;
	construct->item = item;
}

static inline void copy(struct construct *construct, const struct transfer *transfer,
			enum direction direction)
{
	if (unlikely(shadow)) {
		shadow->expect_copy(construct, transfer, direction);
		return;
	}

	const bool is_staged = holds_pointers(transfer);

	/* --check-data hashes each copy whole. */
	if (unlikely(is_staged) && transfer->size > LONGEST_STAGED && !settings.check_data) {
		copy_in_pieces(construct, transfer, direction);
		return;
	}
	begin_copy(construct, transfer, direction);
	copy_bytes(construct, transfer, direction, is_staged);
}

void transfer_to_device(struct construct *construct, const struct transfer *transfer)
{
	copy(construct, transfer, DIRECTION_to_device);
}

void transfer_from_device(struct construct *construct, const struct transfer *transfer)
{
	copy(construct, transfer, DIRECTION_from_device);
}

void transfer_pointer(struct construct *construct, const struct transfer *transfer, uint64_t value)
{
	if (unlikely(shadow)) {
		shadow->expect_pointer(construct, transfer, value);
		return;
	}

	struct staging *staging =
		staging_new(transfer, transfer->mapping ? STAGING_CONFIRM : STAGING_NONE);

	memcpy(staging->bytes, &value, sizeof(value));
	memcpy(staging->bytes + sizeof(value), (const void *)(transfer->host + sizeof(value)),
	       transfer->size - sizeof(value));
	begin_copy(construct, transfer, DIRECTION_to_device);
	send_bytes(construct, transfer, staging->bytes);
	staging_finish_after_copy(construct, staging);
}
