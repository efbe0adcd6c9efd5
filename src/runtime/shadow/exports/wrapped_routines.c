/* The routines on blocks and mappings that the report has a use for. The others reach the real
 * runtime directly. */
#include "src/runtime/abi/allocations.h"
#include "src/runtime/abi/associations.h"
#include "src/runtime/abi/block_records.h"
#include "src/runtime/shadow/exports/wrapped_routine.h"
#include "src/runtime/shadow/following.h"
#include "src/util/clock.h"

static void add_block(struct construct *routine, const void *address, size_t size, uint64_t start)
{
	if (routine->device)
		EMIT(memory_allocate, .device = routine->device_number,
		     .address = (uintptr_t)address, .size = size, .purpose = PURPOSE_api,
		     .duration = clock_now() - start);
	block_records_add(&(struct block_record){(uintptr_t)address, size, routine->device,
						 .allocated_at = construct_site(routine)->id});
}

WRAPPER(void *, omp_target_alloc, size_t size, int device)
{
	struct observed_call call = CALL_OF(omp_target_alloc);

	begin(&call, device);

	const uint64_t start = clock_now();
	void *block = REAL(omp_target_alloc)(size, device);

	if (block && has_begun(&call))
		add_block(&call.construct, block, size, start);
	end(&call, size && !block);
	return block;
}

/* The shadow goes first, since a bad block may end the process. */
WRAPPER(void, omp_target_free, void *block, int device)
{
	struct observed_call call = CALL_OF(omp_target_free);

	begin(&call, device);
	if (block && has_begun(&call) && call.construct.outcome != OUTCOME_failed)
		allocation_free(&call.construct, (uintptr_t)block, MEMORY_device);
	REAL(omp_target_free)(block, device);
	end(&call, false);
}

WRAPPER(int, omp_target_associate_ptr, const void *host, const void *device_address, size_t size,
	size_t offset, int device)
{
	struct observed_call call = CALL_OF(omp_target_associate_ptr);

	begin(&call, device);

	const int result =
		REAL(omp_target_associate_ptr)(host, device_address, size, offset, device);

	if (!result && has_begun(&call) && call.construct.device &&
	    follow_may_associate(&call, host, size))
		association_make(&call.construct, host, device_address, size, offset);
	end(&call, result);
	return result;
}

WRAPPER(int, omp_target_disassociate_ptr, const void *host, int device)
{
	struct observed_call call = CALL_OF(omp_target_disassociate_ptr);

	begin(&call, device);

	const int result = REAL(omp_target_disassociate_ptr)(host, device);

	if (!result && has_begun(&call) && call.construct.device &&
	    follow_may_associate(&call, host, 1))
		association_end(&call.construct, host);
	end(&call, result);
	return result;
}

WRAPPER(int, omp_target_is_present, const void *host, int device)
{
	struct observed_call call = CALL_OF(omp_target_is_present);

	begin(&call, device);

	const int result = REAL(omp_target_is_present)(host, device);

	end(&call, false);
	return result;
}

WRAPPER(void *, omp_get_mapped_ptr, const void *host, int device)
{
	struct observed_call call = CALL_OF(omp_get_mapped_ptr);

	begin(&call, device);

	void *result = REAL(omp_get_mapped_ptr)(host, device);

	end(&call, false);
	return result;
}
