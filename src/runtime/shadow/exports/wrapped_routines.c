/* The routines that the report has a use for. The others reach the real runtime directly. */
#include "src/runtime/abi/allocations.h"
#include "src/runtime/abi/associations.h"
#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/abi/routine.h"
#include "src/runtime/shadow/null_device.h"
#include "src/runtime/shadow/observed_call.h"
#include "src/runtime/shadow/real_runtime.h"
#include "src/util/clock.h"

#define CALL_OF(name) \
	{ \
		.construct = {.kind = CONSTRUCT_##name, .origin = CALLER } \
	}

static bool is_programs(const struct observed_call *call)
{
	return real_runtime_observes(call->construct.origin.caller);
}

static void begin(struct observed_call *call, int device)
{
	if (is_programs(call))
		call_begin(call, device, NULL, NULL);
}

static bool has_begun(const struct observed_call *call)
{
	return current_call == call;
}

/* Whatever the shadow thought of the arguments, the outcome is the real one. */
static void end(struct observed_call *call, bool has_failed)
{
	if (!has_begun(call))
		return;
	call->construct.outcome = call->construct.device ? OUTCOME_done : OUTCOME_host_requested;
	call_end(call, has_failed ? OUTCOME_failed : OUTCOME_done);
}

static void add_block(struct construct *routine, const void *address, size_t size, uint64_t start)
{
	if (routine->device)
		EMIT(memory_allocate, .device = routine->device_number,
		     .address = (uintptr_t)address, .size = size, .purpose = PURPOSE_api,
		     .duration = clock_now() - start);
	block_records_add(&(struct block_record){(uintptr_t)address, size, routine->device,
						 .allocated_at = construct_site(routine)->id});
}

EXPORT void *omp_target_alloc(size_t size, int device)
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
EXPORT void omp_target_free(void *block, int device)
{
	struct observed_call call = CALL_OF(omp_target_free);

	begin(&call, device);
	if (block && has_begun(&call) && call.construct.outcome != OUTCOME_failed)
		allocation_free(&call.construct, (uintptr_t)block, MEMORY_device);
	REAL(omp_target_free)(block, device);
	end(&call, false);
}

static void check_range(struct observed_call *call, enum address_use use, int device,
			const void *pointer, size_t offset, size_t size)
{
	const struct address_range range = {use, device_by_number(device), (uintptr_t)pointer,
					    offset, size};
	struct event_bad_address fault;

	if (has_begun(call) && call->construct.outcome != OUTCOME_failed && pointer &&
	    address_range_is_bad(&range, &fault))
		bad_address_refuse(&call->construct, fault);
}

/* The routine belongs to the source's device or, if that is the host, to the target's. */
static void begin_copy(struct observed_call *call, int to_device, int from_device)
{
	if (!is_programs(call))
		return;
	null_devices_reach(0);
	call_begin(call, device_by_number(from_device) ? from_device : to_device, NULL, NULL);
}

EXPORT int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset,
			     size_t from_offset, int to_device, int from_device)
{
	struct observed_call call = CALL_OF(omp_target_memcpy);

	begin_copy(&call, to_device, from_device);
	check_range(&call, USE_destination, to_device, to, to_offset, size);
	check_range(&call, USE_source, from_device, from, from_offset, size);

	const int result = REAL(omp_target_memcpy)(to, from, size, to_offset, from_offset,
						   to_device, from_device);

	end(&call, result);
	return result;
}

EXPORT int omp_target_memcpy_rect(void *to, const void *from, size_t element_size, int rank,
				  const size_t *volume, const size_t *to_offsets,
				  const size_t *from_offsets, const size_t *to_dimensions,
				  const size_t *from_dimensions, int to_device, int from_device)
{
	struct observed_call call = CALL_OF(omp_target_memcpy_rect);

	if (to || from)
		begin_copy(&call, to_device, from_device);

	const int result = REAL(omp_target_memcpy_rect)(to, from, element_size, rank, volume,
							to_offsets, from_offsets, to_dimensions,
							from_dimensions, to_device, from_device);

	end(&call, result);
	return result;
}

EXPORT void *omp_target_memset(void *to, int value, size_t size, int device)
{
	struct observed_call call = CALL_OF(omp_target_memset);

	begin(&call, device);
	check_range(&call, USE_destination, device, to, 0, size);

	void *result = REAL(omp_target_memset)(to, value, size, device);

	end(&call, false);
	return result;
}

EXPORT int omp_target_associate_ptr(const void *host, const void *device_address, size_t size,
				    size_t offset, int device)
{
	struct observed_call call = CALL_OF(omp_target_associate_ptr);

	begin(&call, device);

	const int result =
		REAL(omp_target_associate_ptr)(host, device_address, size, offset, device);

	if (!result && has_begun(&call) && call.construct.device)
		association_make(&call.construct, host, device_address, size, offset);
	end(&call, result);
	return result;
}

EXPORT int omp_target_disassociate_ptr(const void *host, int device)
{
	struct observed_call call = CALL_OF(omp_target_disassociate_ptr);

	begin(&call, device);

	const int result = REAL(omp_target_disassociate_ptr)(host, device);

	if (!result && has_begun(&call) && call.construct.device)
		association_end(&call.construct, host);
	end(&call, result);
	return result;
}

EXPORT int omp_target_is_present(const void *host, int device)
{
	struct observed_call call = CALL_OF(omp_target_is_present);

	begin(&call, device);

	const int result = REAL(omp_target_is_present)(host, device);

	end(&call, false);
	return result;
}

EXPORT void *omp_get_mapped_ptr(const void *host, int device)
{
	struct observed_call call = CALL_OF(omp_get_mapped_ptr);

	begin(&call, device);

	void *result = REAL(omp_get_mapped_ptr)(host, device);

	end(&call, false);
	return result;
}
