/* Programs that also use CUDA by themselves. */
#include <string.h>
#include <unistd.h>

#include "checks.h"
#include "driver_calls.h"

void check_interop(void)
{
	omp_interop_t interop = omp_interop_none;
	unsigned values[100] = {0};
	unsigned *on_device = values;
	CUcontext primary;
	int code;

	EXPECT(DRIVER_FUNCTION(cuDevicePrimaryCtxRetain)(&primary, omp_get_default_device()) == 0);
#pragma omp interop init(targetsync : interop)
	EXPECT(omp_get_interop_ptr(interop, omp_ipr_device_context, &code) == primary);
#pragma omp target data map(values) use_device_ptr(on_device)
	{
		CUstream stream = omp_get_interop_ptr(interop, omp_ipr_targetsync, &code);

		EXPECT(stream);
		EXPECT(DRIVER_FUNCTION(cuMemsetD32Async)((CUdeviceptr)on_device, 41, 100, stream) ==
		       0);
#pragma omp interop use(interop)
#pragma omp target
		values[99]++;
	}
#pragma omp interop destroy(interop)
	EXPECT(values[0] == 41 && values[99] == 42);
}

static void hold_up(void *unused)
{
	usleep(300000);
}

/* A stream still has to read an input when that is unmapped, and other data is mapped next. */
void check_unmap_in_use(void)
{
	static char input[1 << 16], other[sizeof(input)];
	const int device = omp_get_default_device();
	char *output = omp_target_alloc(sizeof(input), device);
	char *on_device = memset(input, 'i', sizeof(input));
	CUstream stream;
	char seen = 0;

	EXPECT(DRIVER_FUNCTION(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING) == 0);
#pragma omp target data map(to : input) use_device_ptr(on_device)
	{
		EXPECT(DRIVER_FUNCTION(cuLaunchHostFunc)(stream, hold_up, NULL) == 0);
		EXPECT(DRIVER_FUNCTION(cuMemcpyDtoDAsync)((CUdeviceptr)output,
							  (CUdeviceptr)on_device, sizeof(input),
							  stream) == 0);
	}
#pragma omp target map(to : other)
	other[1] = 1;
	EXPECT(DRIVER_FUNCTION(cuStreamSynchronize)(stream) == 0);
	EXPECT(omp_target_memcpy(&seen, output, 1, 0, 0, omp_get_initial_device(), device) == 0);
	EXPECT(seen == 'i');
	omp_target_free(output, device);
}

/* Constructs must not depend on the context that the program has made current. */
void check_own_context(void)
{
	CUresult (*create)(CUcontext *, unsigned, CUdevice) = DRIVER_SYMBOL("cuCtxCreate_v2");
	CUcontext contexts[2] = {NULL, NULL};
	int value = 0;

	EXPECT(create(&contexts[1], 0, 0) == 0);
#pragma omp target enter data map(to : value)
	for (int i = 0; i < 2; i++) {
		EXPECT(DRIVER_FUNCTION(cuCtxSetCurrent)(contexts[i]) == 0);
#pragma omp target map(value)
		value++;
	}
#pragma omp target exit data map(from : value)
	EXPECT(value == 2);
}

/* As cudaDeviceReset does at the end of many programs. The exit must still be quiet. */
void check_reset(void)
{
	void *block = omp_target_alloc(1 << 28, omp_get_default_device());

	EXPECT(DRIVER_FUNCTION(cuDevicePrimaryCtxReset)(omp_get_default_device()) == 0);
	omp_target_free(block, omp_get_default_device());
}
