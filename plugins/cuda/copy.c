#include "copy.h"

#include "queue.h"

struct copy {
	void *to;
	const void *from;
	size_t size;
	struct offtrace_device *to_device;
	struct offtrace_device *from_device;
};

/* Keeps the queue's order where a copy touches bytes that an earlier one has only staged. */
static bool settle(struct offtrace_queue *queue, const void *host, size_t size,
		   struct offtrace_error *error)
{
	return !staging_overlaps(&queue->staging, host, size) || queue_drain(queue, error);
}

static bool queue_upload(struct offtrace_queue *queue, const void *data,
			 struct offtrace_error *error)
{
	const struct copy *copy = data;

	return settle(queue, copy->from, copy->size, error) &&
	       queue_start_clock(queue, false, error) &&
	       DRIVER_CALL(error, cuMemcpyHtoDAsync, (CUdeviceptr)copy->to, copy->from, copy->size,
			   queue->stream) &&
	       queue_stop_clock(queue, error);
}

static bool queue_download(struct offtrace_queue *queue, const void *data,
			   struct offtrace_error *error)
{
	const struct copy *copy = data;
	void *to;

	if (!settle(queue, copy->to, copy->size, error))
		return false;
	to = staging_reserve(&queue->staging, copy->to, copy->size);
	if (queue_start_clock(queue, false, error) &&
	    DRIVER_CALL(error, cuMemcpyDtoHAsync, to, (CUdeviceptr)copy->from, copy->size,
			queue->stream))
		return queue_stop_clock(queue, error);
	staging_cancel(&queue->staging, to);
	return false;
}

/*
 * Tried once for each pair. A refusal is no error: the program may have enabled it already, and
 * otherwise the driver copies through the host.
 */
static void enable_peer_access(struct offtrace_device *device, const struct offtrace_device *peer)
{
	uint64_t bit = UINT64_C(1) << peer->index;
	int is_possible = 0;

	if (!(atomic_fetch_or(&device->tried_peers, bit) & bit) &&
	    driver.cuDeviceCanAccessPeer(&is_possible, device->handle, peer->handle) ==
		    CUDA_SUCCESS &&
	    is_possible)
		driver.cuCtxEnablePeerAccess(peer->context, 0);
}

static bool queue_device_copy(struct offtrace_queue *queue, const void *data,
			      struct offtrace_error *error)
{
	const struct copy *copy = data;
	const CUdeviceptr to = (CUdeviceptr)copy->to, from = (CUdeviceptr)copy->from;
	const bool is_local = copy->to_device == copy->from_device;

	if (!is_local)
		enable_peer_access(copy->from_device, copy->to_device);
	return queue_start_clock(queue, false, error) &&
	       (is_local
			? DRIVER_CALL(error, cuMemcpyDtoDAsync, to, from, copy->size, queue->stream)
			: DRIVER_CALL(error, cuMemcpyPeerAsync, to, copy->to_device->context, from,
				      copy->from_device->context, copy->size, queue->stream)) &&
	       queue_stop_clock(queue, error);
}

bool copy_to_device(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
		    const void *from, size_t size, struct offtrace_error *error)
{
	const struct copy copy = {to, from, size, device, NULL};

	return device_enter(device, error) &&
	       queue_submit(device, queue, queue_upload, &copy, error);
}

bool copy_from_device(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
		      const void *from, size_t size, struct offtrace_error *error)
{
	const struct copy copy = {to, from, size, NULL, device};

	return device_enter(device, error) &&
	       queue_submit(device, queue, queue_download, &copy, error);
}

bool copy_between(struct offtrace_device *device, struct offtrace_queue *queue,
		  struct offtrace_device *to_device, void *to, const void *from, size_t size,
		  struct offtrace_error *error)
{
	const struct copy copy = {to, from, size, to_device, device};

	return device_enter(device, error) &&
	       queue_submit(device, queue, queue_device_copy, &copy, error);
}
