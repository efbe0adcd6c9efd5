/* Copies. Their ranges are checked when they are queued, and again when they happen. */
#include <string.h>

#include "fake.h"

/* The host's side has no context. */
struct place {
	CUcontext context;
	CUdeviceptr address;
};

struct copy {
	struct fake_operation operation;
	const char *direction;
	struct place to;
	struct place from;
	size_t size;
};

static void *bytes_at(struct place place, size_t size)
{
	if (place.context || fake_memory_extent(place.address))
		return fake_memory_resolve(place.context, place.address, size);
	return (void *)place.address;
}

static uint64_t run_copy(const struct fake_operation *operation)
{
	const struct copy *copy = (const struct copy *)operation;

	memmove(bytes_at(copy->to, copy->size), bytes_at(copy->from, copy->size), copy->size);
	fake_log("{\"copy\": \"%s\", \"size\": %zu, \"gpu\": %d}\n", copy->direction, copy->size,
		 operation->context->gpu);
	return FAKE_COPY_TIME + copy->size;
}

static CUresult queue_copy(CUstream stream, const char *direction, struct place to,
			   struct place from, size_t size)
{
	struct copy *copy = fake_allocate(sizeof(*copy));

	FAKE_REQUIRE(bytes_at(to, size) && bytes_at(from, size), "a pointer is null");
	*copy = (struct copy){{.run = run_copy}, direction, to, from, size};
	fake_stream_add(stream, &copy->operation);
	return CUDA_SUCCESS;
}

static struct place on_host(const void *address)
{
	return (struct place){NULL, (CUdeviceptr)address};
}

static struct place on_gpu(CUdeviceptr address)
{
	return (struct place){fake_current, address};
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
			   CUstream hStream)
{
	FAKE_CALL(NEEDS_CONTEXT);
	return queue_copy(hStream, "to", on_gpu(dstDevice), on_host(srcHost), ByteCount);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
	FAKE_CALL(NEEDS_CONTEXT);
	return queue_copy(hStream, "from", on_host(dstHost), on_gpu(srcDevice), ByteCount);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
			   CUstream hStream)
{
	FAKE_CALL(NEEDS_CONTEXT);
	return queue_copy(hStream, "within", on_gpu(dstDevice), on_gpu(srcDevice), ByteCount);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
			   CUcontext srcContext, size_t ByteCount, CUstream hStream)
{
	FAKE_CALL(NEEDS_CONTEXT);
	return queue_copy(hStream, "peer", (struct place){dstContext, dstDevice},
			  (struct place){srcContext, srcDevice}, ByteCount);
}
