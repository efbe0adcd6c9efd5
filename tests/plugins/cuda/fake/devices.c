/* The GPUs and their primary contexts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake.h"

static struct CUctx_st contexts[FAKE_MAX_GPUS];
static int gpu_count;
static unsigned long long last_context_id;

static CUcontext context_of(CUdevice gpu)
{
	FAKE_REQUIRE(gpu >= 0 && gpu < gpu_count, "there is no GPU %d", gpu);
	return &contexts[gpu];
}

size_t fake_memory_in_use(CUdevice gpu)
{
	return context_of(gpu)->memory_in_use;
}

CUresult cuInit(unsigned flags)
{
	FAKE_CALL(NEEDS_NOTHING);
	const char *list = getenv("FAKE_CUDA_GPUS") ?: "90";

	FAKE_REQUIRE(flags == 0, "the flags must be 0");
	fake_start();
	for (gpu_count = 0; *list && gpu_count < FAKE_MAX_GPUS; gpu_count++) {
		char *end;

		contexts[gpu_count].gpu = gpu_count;
		contexts[gpu_count].sm = (int)strtol(list, &end, 10);
		list = end + (*end == ',');
	}
	return gpu_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDeviceGetCount(int *count)
{
	FAKE_CALL(NEEDS_NOTHING);
	if (!fake_has_started())
		return CUDA_ERROR_NOT_INITIALIZED;
	*count = gpu_count;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	FAKE_CALL(NEEDS_INIT);
	*device = context_of(ordinal)->gpu;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
	FAKE_CALL(NEEDS_INIT);
	snprintf(name, len, "Fake GPU %d", context_of(dev)->gpu);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
	FAKE_CALL(NEEDS_INIT);
	memset(uuid, 0xa0 + context_of(dev)->gpu, sizeof(*uuid));
	return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
	FAKE_CALL(NEEDS_INIT);
	context_of(dev);
	*bytes = fake_memory_capacity();
	return CUDA_SUCCESS;
}

/* The limits are an H100's. */
CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
	FAKE_CALL(NEEDS_INIT);
	const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
		[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = context_of(dev)->sm / 10,
		[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = context_of(dev)->sm % 10,
		[CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
		[CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
		[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 49152,
		[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
		[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
		[CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS] =
			fake_setting("FAKE_CUDA_PAGEABLE", 0),
		[CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING] = 1,
		[CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
	};

	*pi = values[attrib];
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
	FAKE_CALL(NEEDS_INIT);
	*pctx = context_of(dev);
	if (!(*pctx)->is_retained) {
		(*pctx)->id = ++last_context_id;
		fake_release_at_exit();
	}
	(*pctx)->is_retained = true;
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
	FAKE_CALL(NEEDS_INIT);
	context_of(dev)->is_retained = false;
	return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId)
{
	FAKE_CALL(NEEDS_INIT);
	if (!ctx->is_retained)
		return CUDA_ERROR_CONTEXT_IS_DESTROYED;
	*ctxId = ctx->id;
	return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
	FAKE_CALL(NEEDS_INIT);
	fake_current = ctx;
	return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
	FAKE_CALL(NEEDS_CONTEXT);
	fake_current->limits[limit] = value;
	fake_log("{\"limit\": %d, \"value\": %zu}\n", limit, value);
	return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev)
{
	FAKE_CALL(NEEDS_INIT);
	*canAccessPeer =
		context_of(dev) != context_of(peerDev) && !fake_setting("FAKE_CUDA_NO_PEERS", 0);
	return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
	FAKE_CALL(NEEDS_CONTEXT);
	FAKE_REQUIRE(!Flags && peerContext != fake_current &&
			     !fake_setting("FAKE_CUDA_NO_PEERS", 0),
		     "GPU %d is no peer", peerContext->gpu);
	if (fake_current->peers[peerContext->gpu])
		return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
	fake_current->peers[peerContext->gpu] = true;
	return CUDA_SUCCESS;
}
