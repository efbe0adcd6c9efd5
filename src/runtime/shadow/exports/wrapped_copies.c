/* The routines that copy and fill memory. Their addresses are checked before the real call. */
#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/shadow/deferred_copies.h"
#include "src/runtime/shadow/exports/wrapped_routine.h"
#include "src/runtime/shadow/null_device.h"

struct side {
	const void *pointer;
	int device;
	size_t offset, size;
	struct rectangle rectangle; /* In place of those two, if it has a volume. */
};

static struct address_range range_of(enum address_use use, const struct side *side)
{
	const struct rectangle *rectangle = &side->rectangle;
	struct address_range range = {use, device_by_number(side->device), (uintptr_t)side->pointer,
				      side->offset, side->size};

	if (rectangle->volume && rectangle->offsets && rectangle->dimensions)
		address_range_span(&range, rectangle);
	return range;
}

static void check(struct observed_call *call, const struct address_range *range)
{
	struct event_bad_address fault;

	if (call->construct.outcome != OUTCOME_failed && range->pointer &&
	    address_range_is_bad(range, &fault))
		bad_address_refuse(&call->construct, fault);
}

/* The routine belongs to the source's device or, if that is the host, to the target's. */
static void begin_copy(struct observed_call *call, struct side to, struct side from)
{
	if (!is_programs(call) || (!to.pointer && !from.pointer))
		return;
	null_devices_reach(0);
	call_begin(call, device_by_number(from.device) ? from.device : to.device, NULL, NULL);

	const struct address_range target = range_of(USE_destination, &to),
				   source = range_of(USE_source, &from);

	check(call, &target);
	check(call, &source);
	if (call->construct.nowait)
		deferred_copies_note(target.pointer + target.offset, target.size,
				     call->construct.origin.caller);
}

#define DEPEND_PARAMETERS int depend_count, void *depend_objects

/* An asynchronous one ends before the real call, which may run other tasks. */
#define WRAP_COPY(type, name, PARAMETERS, ARGUMENTS, TO, FROM, failure) \
	WRAPPER(type, name, PARAMETERS) \
	{ \
		struct observed_call call = CALL_OF(name); \
\
		begin_copy(&call, TO, FROM); \
\
		typeof(type) result = REAL(name)(ARGUMENTS); \
\
		end(&call, failure); \
		return result; \
	} \
	WRAPPER(type, name##_async, PARAMETERS, DEPEND_PARAMETERS) \
	{ \
		struct observed_call call = CALL_OF(name); \
\
		call.construct.nowait = true; \
		begin_copy(&call, TO, FROM); \
		end(&call, false); \
		return REAL(name##_async)(ARGUMENTS, depend_count, depend_objects); \
	}

#define COPY_PARAMETERS \
	void *to, const void *from, size_t size, size_t to_offset, size_t from_offset, \
		int to_device, int from_device
#define COPY_ARGUMENTS to, from, size, to_offset, from_offset, to_device, from_device
#define COPY_SIDE(name) ((struct side){name, name##_device, name##_offset, .size = size})

WRAP_COPY(int, omp_target_memcpy, COPY_PARAMETERS, COPY_ARGUMENTS, COPY_SIDE(to), COPY_SIDE(from),
	  result)

#define RECTANGLE_PARAMETERS \
	void *to, const void *from, size_t element_size, int rank, const size_t *volume, \
		const size_t *to_offsets, const size_t *from_offsets, const size_t *to_dimensions, \
		const size_t *from_dimensions, int to_device, int from_device
#define RECTANGLE_ARGUMENTS \
	to, from, element_size, rank, volume, to_offsets, from_offsets, to_dimensions, \
		from_dimensions, to_device, from_device
#define RECTANGLE_SIDE(name) \
	((struct side){ \
		name, name##_device, \
		.rectangle = {element_size, rank, volume, name##_offsets, name##_dimensions}})

WRAP_COPY(int, omp_target_memcpy_rect, RECTANGLE_PARAMETERS, RECTANGLE_ARGUMENTS,
	  RECTANGLE_SIDE(to), RECTANGLE_SIDE(from), result)

#define FILL_PARAMETERS void *to, int value, size_t size, int device
#define FILL_ARGUMENTS to, value, size, device

WRAP_COPY(void *, omp_target_memset, FILL_PARAMETERS, FILL_ARGUMENTS,
	  ((struct side){to, device, .size = size}), ((struct side){.device = device}), false)
