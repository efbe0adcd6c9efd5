/* The device memory in which a kernel's teams combine their reduction values. */
#ifndef OFFTRACE_CUDA_REDUCTION_H
#define OFFTRACE_CUDA_REDUCTION_H

#include "driver.h"

/* What a kernel's environment argument points to. Its counters start at 0. */
union launch_environment {
	struct first_environment {
		uint32_t finished_teams;
		uint32_t finished_rounds;
		CUdeviceptr buffer;
	} first;
	struct last_environment {
		CUdeviceptr buffer;
		CUdeviceptr shared_fallback;
		uint32_t finished_teams;
		uint32_t shared_bytes;
		uint8_t fallback_kind;
	} last;
};

/* One for each stream, so that kernels reduce side by side. Zeroed, it is ready for use. */
struct reduction {
	CUdeviceptr block; /* The environment, then the buffer. */
	size_t capacity;
	union launch_environment environment;
};

/* Queues the setup of an environment at `block`, with a buffer of `size` bytes. */
bool reduction_prepare(struct reduction *reduction, CUstream stream,
		       const struct offtrace_launch *launch, size_t size,
		       struct offtrace_error *error);
/* Whether the buffer is too large to keep from the program. */
bool reduction_is_large(const struct reduction *reduction);
/* Frees such a buffer, once the stream is idle. */
bool reduction_trim(struct reduction *reduction, struct offtrace_error *error);

#endif
