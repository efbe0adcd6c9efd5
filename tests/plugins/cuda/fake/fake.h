/*
 * A stand-in for libcuda.so.1 that is stricter than NVIDIA's. Copies happen only when their stream
 * is waited for, device addresses cannot be dereferenced, and a misuse ends the process with
 * FAKE_VIOLATION. Kernels are checked and logged, but do not run.
 *
 *   FAKE_CUDA_GPUS=90,80        the SM number of each GPU (default 90; empty for none)
 *   FAKE_CUDA_MEMORY=BYTES      of each GPU
 *   FAKE_CUDA_PAGEABLE=1        kernels can read any host memory
 *   FAKE_CUDA_NO_PEERS=1        GPUs cannot reach each other
 *   FAKE_CUDA_FAIL=CALL:N:CODE  the Nth call of that function returns the code
 *   FAKE_CUDA_FAULT=TEXT        kernels with this in their name fault, which spoils the context
 *   FAKE_CUDA_MEET=N            waits for a kernel block until N streams have one in flight
 *   FAKE_CUDA_LOG=FILE          gets a line of JSON for each call, copy and launch
 */
#ifndef OFFTRACE_FAKE_H
#define OFFTRACE_FAKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FAKE_VIOLATION 99
#define FAKE_MAX_GPUS 4

/* On the clock of the fake's events, in nanoseconds. A copy also takes one for each byte. */
#define FAKE_KERNEL_TIME 5000
#define FAKE_COPY_TIME 1000

#pragma GCC visibility push(default)
#include <cuda.h>

/* The fake has the symbols of a CUDA 12.0 driver, and none that came later. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

/* Like FAKE_CUDA_FAIL, counting from now. A NULL `call` is any. False if the last is still due. */
bool fake_fail(const char *call, unsigned nth, CUresult result);
size_t fake_memory_in_use(CUdevice gpu);
/* A stream of the current context, as cuBLAS might have. cuMemFree waits for these, and no other.
 */
CUstream fake_library_stream(void);
#pragma GCC visibility pop

struct CUctx_st {
	CUdevice gpu;
	int sm;
	unsigned long long id;
	bool is_retained;
	CUresult fault;
	size_t memory_in_use;
	size_t limits[CU_LIMIT_MAX];
	bool peers[FAKE_MAX_GPUS];
};

/* Calls. One lock covers the whole fake. */

enum fake_need {
	NEEDS_NOTHING,
	NEEDS_INIT,
	NEEDS_CONTEXT
};

CUresult fake_enter(const char *function, enum fake_need need);
void fake_leave(const CUresult *refusal);

#define FAKE_CALL(need) \
	__attribute__((cleanup(fake_leave))) const CUresult refusal = fake_enter(__func__, need); \
	if (refusal) \
	return refusal

extern __thread CUcontext fake_current;

void fake_start(void);
bool fake_has_started(void);
/* Registers one more exit handler, which must run before that of fake_start. */
void fake_release_at_exit(void);
/* Sleeps without the lock until another thread calls fake_signal. False after half a minute. */
bool fake_await(void);
void fake_signal(void);

void fake_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fake_violation(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define FAKE_REQUIRE(condition, ...) ((condition) ? (void)0 : fake_violation(__VA_ARGS__))

uint64_t fake_setting(const char *name, uint64_t fallback);
void *fake_allocate(size_t size);

/* Memory. */

/* Memory of the current context that belongs to a module. */
CUdeviceptr fake_memory_add(const void *bytes, size_t size);
void fake_memory_remove(CUdeviceptr address);
/* The bytes behind a range, which must be live and, unless that is NULL, of this context. */
void *fake_memory_resolve(CUcontext context, CUdeviceptr address, size_t size);
/* The bytes from `address` to the end of its block; 0 if it has none. Freed memory is a violation.
 */
size_t fake_memory_extent(CUdeviceptr address);
size_t fake_memory_capacity(void);

/* Streams. */

struct fake_operation {
	struct fake_operation *next;
	/* Returns how long it took. */
	uint64_t (*run)(const struct fake_operation *operation);
	CUcontext context; /* A kernel's is that of its module. Others get the current one. */
	bool is_kernel;
};

/* Takes over `operation`, which starts a block from fake_allocate. */
void fake_stream_add(CUstream stream, struct fake_operation *operation);
CUresult fake_stream_drain(CUstream stream);
void fake_library_streams_drain(void);
CUresult fake_event_drain(CUevent event);

#endif
