/* The CUDA driver, opened at run time, and its errors in the runtime's form. */
#ifndef OFFTRACE_CUDA_DRIVER_H
#define OFFTRACE_CUDA_DRIVER_H

#include <cuda.h>

#include "plugins/offtrace-plugin.h"

/*
 * Each call with the suffix of its symbol in a CUDA 12.0 driver. The suffixes are spelt out because
 * a newer cuda.h maps some names to symbols that older drivers lack.
 */
/* clang-format off */
#define DRIVER_CALLS(X) \
	X(cuCtxEnablePeerAccess, "") \
	X(cuCtxGetId, "") \
	X(cuCtxSetCurrent, "") \
	X(cuCtxSetLimit, "") \
	X(cuCtxSynchronize, "") \
	X(cuDeviceCanAccessPeer, "") \
	X(cuDeviceGet, "") \
	X(cuDeviceGetAttribute, "") \
	X(cuDeviceGetCount, "") \
	X(cuDeviceGetName, "") \
	X(cuDeviceGetUuid, "_v2") \
	X(cuDevicePrimaryCtxRetain, "") \
	X(cuDeviceTotalMem, "_v2") \
	X(cuEventCreate, "") \
	X(cuEventElapsedTime, "") \
	X(cuEventRecord, "") \
	X(cuFuncGetAttribute, "") \
	X(cuFuncSetAttribute, "") \
	X(cuGetErrorName, "") \
	X(cuGetErrorString, "") \
	X(cuInit, "") \
	X(cuLaunchKernel, "") \
	X(cuMemAlloc, "_v2") \
	X(cuMemAllocHost, "_v2") \
	X(cuMemAllocManaged, "") \
	X(cuMemFree, "_v2") \
	X(cuMemFreeHost, "") \
	X(cuMemHostRegister, "_v2") \
	X(cuMemHostUnregister, "") \
	X(cuMemcpyDtoDAsync, "_v2") \
	X(cuMemcpyDtoHAsync, "_v2") \
	X(cuMemcpyHtoDAsync, "_v2") \
	X(cuMemcpyPeerAsync, "") \
	X(cuModuleGetFunction, "") \
	X(cuModuleGetGlobal, "_v2") \
	X(cuModuleLoadData, "") \
	X(cuModuleUnload, "") \
	X(cuPointerGetAttributes, "") \
	X(cuStreamCreate, "") \
	X(cuStreamSynchronize, "")
/* clang-format on */

struct driver {
#define DRIVER_MEMBER(name, suffix) __typeof__(name) *name;
	DRIVER_CALLS(DRIVER_MEMBER)
#undef DRIVER_MEMBER
};

/* Filled in once driver_start has succeeded. */
extern struct driver driver;

/* Loads and initialises the driver. It takes no lock around the dynamic loader. */
bool driver_start(struct offtrace_error *error);

/* A driver that the parent had started is useless in the child of a fork. */
void driver_after_fork(void);
extern bool driver_is_inherited;

/* These two fill in the error and return false. */
bool driver_fail(CUresult result, const char *call, struct offtrace_error *error);
bool error_set(struct offtrace_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Adds what the driver's own words leave out. */
void error_append(struct offtrace_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

static inline bool driver_check(CUresult result, const char *call, struct offtrace_error *error)
{
	if (__builtin_expect(result == CUDA_SUCCESS, true))
		return true;
	driver_fail(result, call, error);
	return false;
}

#define DRIVER_CALL(error, name, ...) driver_check(driver.name(__VA_ARGS__), #name, error)

/* Zeroed host memory, or NULL with the error filled in. */
void *host_allocate(size_t size, struct offtrace_error *error);

#endif
