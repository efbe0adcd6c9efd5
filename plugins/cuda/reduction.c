#include "reduction.h"

enum {
	BUFFER_OFFSET = 256,
	LARGEST_KEPT = 1024 * 1024
};

static bool free_block(struct reduction *reduction, struct offtrace_error *error)
{
	CUdeviceptr block = reduction->block;

	*reduction = (struct reduction){0};
	return DRIVER_CALL(error, cuMemFree, block);
}

static bool grow(struct reduction *reduction, CUstream stream, size_t size,
		 struct offtrace_error *error)
{
	CUdeviceptr block;

	if (reduction->block &&
	    (!DRIVER_CALL(error, cuStreamSynchronize, stream) || !free_block(reduction, error)))
		return false;
	if (!DRIVER_CALL(error, cuMemAlloc, &block, BUFFER_OFFSET + size))
		return false;
	*reduction = (struct reduction){.block = block, .capacity = size};
	return true;
}

bool reduction_prepare(struct reduction *reduction, CUstream stream,
		       const struct offtrace_launch *launch, size_t size,
		       struct offtrace_error *error)
{
	union launch_environment *environment = &reduction->environment;

	if ((!reduction->block || size > reduction->capacity) &&
	    !grow(reduction, stream, size, error))
		return false;

	const CUdeviceptr buffer = reduction->block + BUFFER_OFFSET;

	if (launch->has_last_environment)
		environment->last = (struct last_environment){.buffer = buffer,
							      .shared_bytes = launch->shared_bytes};
	else
		environment->first = (struct first_environment){.buffer = buffer};
	return DRIVER_CALL(error, cuMemcpyHtoDAsync, reduction->block, environment,
			   launch->has_last_environment ? sizeof(environment->last)
							: sizeof(environment->first),
			   stream);
}

bool reduction_is_large(const struct reduction *reduction)
{
	return reduction->capacity > LARGEST_KEPT;
}

bool reduction_trim(struct reduction *reduction, struct offtrace_error *error)
{
	return !reduction_is_large(reduction) || free_block(reduction, error);
}
