/* What only LLVM's runtime calls or looks up. It ignores a driver that lacks even one name. */
#include "module.h"

#define EXPORTED __attribute__((visibility("default")))

/* These get their symbol by a label, since cuda.h has declared them with their parameters. */
#define DEFINE(name, body) \
	EXPORTED CUresult stub_##name(void) __asm__(#name); \
	CUresult stub_##name(void) \
	{ \
		return body(#name); \
	}

static CUresult succeed(const char *name)
{
	CUresult refusal = fake_enter(name, NEEDS_INIT);

	fake_leave(&refusal);
	return refusal;
}

static CUresult refuse(const char *name)
{
	fake_enter(name, NEEDS_NOTHING);
	fake_violation("the fake does not implement this");
}

DEFINE(cuDevicePrimaryCtxRelease_v2, succeed)
DEFINE(cuDevicePrimaryCtxSetFlags_v2, succeed)
DEFINE(cuEventDestroy, succeed)
DEFINE(cuStreamDestroy_v2, succeed)

DEFINE(cuCtxGetDevice, refuse)
DEFINE(cuDriverGetVersion, refuse)
DEFINE(cuMemAddressFree, refuse)
DEFINE(cuMemAddressReserve, refuse)
DEFINE(cuMemAllocAsync, refuse)
DEFINE(cuMemCreate, refuse)
DEFINE(cuMemFreeAsync, refuse)
DEFINE(cuMemGetAllocationGranularity, refuse)
DEFINE(cuMemGetInfo, refuse)
DEFINE(cuMemMap, refuse)
DEFINE(cuMemRelease, refuse)
DEFINE(cuMemSetAccess, refuse)
DEFINE(cuMemUnmap, refuse)

static CUstream immediate_stream(void)
{
	static CUstream streams[FAKE_MAX_GPUS];
	CUstream *stream = &streams[fake_current->gpu];

	if (!*stream)
		cuStreamCreate(stream, CU_STREAM_NON_BLOCKING);
	return *stream;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
	return cuMemcpyHtoDAsync(dstDevice, srcHost, ByteCount, immediate_stream())
		       ?: cuStreamSynchronize(immediate_stream());
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
	return cuMemcpyDtoHAsync(dstHost, srcDevice, ByteCount, immediate_stream())
		       ?: cuStreamSynchronize(immediate_stream());
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
	FAKE_CALL(NEEDS_INIT);
	(void)dev;
	*flags = 0;
	*active = 0;
	return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit)
{
	FAKE_CALL(NEEDS_CONTEXT);
	*pvalue = fake_current->limits[limit];
	return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
			    CUjit_option *options, void **optionValues)
{
	FAKE_CALL(NEEDS_CONTEXT);
	FAKE_REQUIRE(!numOptions && !options && !optionValues, "the fake takes no options");
	return fake_module_load(module, image);
}

CUresult cuStreamQuery(CUstream hStream)
{
	FAKE_CALL(NEEDS_INIT);
	return fake_stream_drain(hStream);
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
	FAKE_CALL(NEEDS_INIT);
	(void)hStream;
	(void)Flags;
	return fake_event_drain(hEvent);
}

CUresult cuEventSynchronize(CUevent hEvent)
{
	FAKE_CALL(NEEDS_INIT);
	return fake_event_drain(hEvent);
}
