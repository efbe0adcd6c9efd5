/* The routines that copy and fill memory, at once or in a task. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/abi/routine.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/mapping/transfer.h"

/* Fills, and copies between unlike devices, go through a host buffer of at most this size. */
#define CHUNK_SIZE ((size_t)16 << 20)

enum {
	TO,
	FROM,
	SIDES
};

struct side {
	uintptr_t address;
	int number;
	struct device *device; /* NULL for the host. */
	const size_t *offsets; /* These two only for a rectangle. */
	const size_t *dimensions;
	size_t offset; /* In bytes, where it is no rectangle. */
};

struct request {
	struct construct routine;
	struct side sides[SIDES];
	size_t size; /* For a rectangle, an element's. */
	int rank;
	const size_t *volume;
	int fill_value;
	size_t copies[]; /* A deferred rectangle's own five arrays. */
};

static void send_to(struct construct *routine, uintptr_t to, const void *from, size_t size)
{
	transfer_to_device(routine, &(struct transfer){CAUSE_api, NULL, (uintptr_t)from, to, size});
}

static void fetch_from(struct construct *routine, void *to, uintptr_t from, size_t size)
{
	transfer_from_device(routine,
			     &(struct transfer){CAUSE_api, NULL, (uintptr_t)to, from, size});
}

/* The second half is a routine of its own, on the other device. */
static void copy_through_host(struct request *request, uintptr_t to, uintptr_t from, size_t size)
{
	struct construct *routine = &request->routine;
	void *buffer = must_resize(NULL, 1, MIN(size, CHUNK_SIZE));

	for (size_t done = 0; done < size && routine->outcome == OUTCOME_done; done += CHUNK_SIZE) {
		struct construct second = {.kind = routine->kind, .origin = routine->origin};

		fetch_from(routine, buffer, from + done, MIN(size - done, CHUNK_SIZE));
		construct_wait(routine);
		if (construct_begin(&second, request->sides[TO].number))
			send_to(&second, to + done, buffer, MIN(size - done, CHUNK_SIZE));
		if (routine_end(&second))
			routine->outcome = OUTCOME_failed;
	}
	free(buffer);
}

static void copy_between(struct request *request, uintptr_t to, uintptr_t from, size_t size)
{
	struct construct *routine = &request->routine;
	const struct device *source = routine->device;
	const struct device *target = request->sides[TO].device;
	struct offtrace_error error = {0};

	if (source->plugin != target->plugin || !source->ops->copy_between) {
		copy_through_host(request, to, from, size);
		return;
	}

	struct offtrace_queue *queue = construct_queue(routine);

	routine->target_number = target->number;
	EMIT(transfer, .direction = DIRECTION_between_devices, .size = size, .cause = CAUSE_api,
	     .host = from, .device_address = to);
	if (!source->ops->copy_between(source->handle, queue, target->handle, (void *)to,
				       (const void *)from, size, &error))
		construct_fail(routine, "copy from memory", &error);
}

static void copy_run(struct request *request, uintptr_t to, uintptr_t from, size_t size)
{
	if (!size || request->routine.outcome == OUTCOME_failed)
		return;
	if (request->sides[TO].device && request->sides[FROM].device)
		copy_between(request, to, from, size);
	else if (request->sides[TO].device)
		send_to(&request->routine, to, (const void *)from, size);
	else if (request->sides[FROM].device)
		fetch_from(&request->routine, (void *)to, from, size);
	else
		memmove((void *)to, (const void *)from, size);
}

/* `to` and `from` count the elements, or whole sub-arrays, before this one. */
static void copy_rectangle(struct request *request, int dimension, size_t to, size_t from)
{
	const struct side *sides = request->sides;
	const size_t count = request->volume[dimension];

	to = to * sides[TO].dimensions[dimension] + sides[TO].offsets[dimension];
	from = from * sides[FROM].dimensions[dimension] + sides[FROM].offsets[dimension];
	if (dimension + 1 == request->rank) {
		copy_run(request, sides[TO].address + to * request->size,
			 sides[FROM].address + from * request->size, count * request->size);
		return;
	}
	for (size_t i = 0; i < count; i++)
		copy_rectangle(request, dimension + 1, to + i, from + i);
}

static void fill(struct request *request)
{
	const uintptr_t to = request->sides[TO].address;
	const size_t size = request->size;

	if (!request->sides[TO].device) {
		memset((void *)to, request->fill_value, size);
		return;
	}

	void *buffer = memset(must_resize(NULL, 1, MIN(size, CHUNK_SIZE)), request->fill_value,
			      MIN(size, CHUNK_SIZE));

	for (size_t done = 0; done < size; done += CHUNK_SIZE)
		send_to(&request->routine, to + done, buffer, MIN(size - done, CHUNK_SIZE));
	construct_wait(&request->routine);
	free(buffer);
}

static bool has_shape(const struct request *request)
{
	const struct side *sides = request->sides;

	return request->rank >= 1 && request->size && request->volume && sides[TO].offsets &&
	       sides[FROM].offsets && sides[TO].dimensions && sides[FROM].dimensions;
}

/* Why the arguments make no sense, or NULL. */
static const char *argument_error(const struct request *request)
{
	if (request->routine.kind == CONSTRUCT_omp_target_memcpy_rect && !has_shape(request))
		return "the element size, the number of dimensions and the five arrays must not be 0";
	if (request->size > PTRDIFF_MAX)
		return "the length is negative";
	if (request->size && (!request->sides[TO].address || !request->sides[FROM].address))
		return "a pointer is null";
	return NULL;
}

/* For a request with no argument_error. */
static bool has_bad_address(const struct request *request, struct event_bad_address *fault)
{
	const enum construct_kind kind = request->routine.kind;

	for (int i = TO; i < (kind == CONSTRUCT_omp_target_memset ? FROM : SIDES); i++) {
		const struct side *side = &request->sides[i];
		struct address_range range = {i == TO ? USE_destination : USE_source,
					      device_by_number(side->number), side->address,
					      side->offset, request->size};

		if (kind == CONSTRUCT_omp_target_memcpy_rect)
			address_range_span(&range,
					   &(struct rectangle){request->size, request->rank,
							       request->volume, side->offsets,
							       side->dimensions});
		if (address_range_is_bad(&range, fault))
			return true;
	}
	return false;
}

/* The routine belongs to the source's device or, if that is the host, to the target's. */
static void begin(struct request *request)
{
	struct side *sides = request->sides;
	struct event_bad_address fault;

	process_start();
	devices_count();

	const int own = device_by_number(sides[FROM].number) ? FROM : TO;
	const int other = own == FROM ? TO : FROM;

	construct_begin(&request->routine, sides[own].number);
	sides[own].device = request->routine.device;
	if (request->routine.outcome != OUTCOME_failed)
		sides[other].device =
			construct_other_device(&request->routine, sides[other].number);
	if (request->routine.outcome != OUTCOME_failed && argument_error(request))
		routine_refuse(&request->routine, "%s", argument_error(request));
	if (request->routine.outcome != OUTCOME_failed && has_bad_address(request, &fault))
		bad_address_refuse(&request->routine, fault);
}

static int execute(struct request *request)
{
	const enum construct_kind kind = request->routine.kind;
	const struct side *sides = request->sides;

	begin(request);
	if (request->routine.outcome == OUTCOME_failed || !request->size)
		return routine_end(&request->routine);
	if (kind == CONSTRUCT_omp_target_memset)
		fill(request);
	else if (kind == CONSTRUCT_omp_target_memcpy_rect)
		copy_rectangle(request, 0, 0, 0);
	else
		copy_run(request, sides[TO].address + sides[TO].offset,
			 sides[FROM].address + sides[FROM].offset, request->size);
	return routine_end(&request->routine);
}

static void execute_and_free(void *request)
{
	execute(request);
	free(request);
}

/* The caller's arrays may be gone by the time that the task runs. */
static struct request *own_copy(const struct request *original)
{
	const size_t rank = (size_t)original->rank;
	struct request *request = must_allocate(1, sizeof(*request) + 5 * rank * sizeof(size_t));
	const size_t **arrays[] = {&request->volume, &request->sides[TO].offsets,
				   &request->sides[FROM].offsets, &request->sides[TO].dimensions,
				   &request->sides[FROM].dimensions};

	*request = *original;
	for (size_t i = 0; rank && i < LENGTH(arrays); i++)
		*arrays[i] = memcpy(request->copies + i * rank, *arrays[i], rank * sizeof(size_t));
	return request;
}

static bool is_device_or_host(int number)
{
	return number >= -1 && number <= devices_count();
}

/* Each omp_depend_t points at one of libomp's records. A bad request fails at once. */
static int defer(struct request *request, int count, struct libomp_dependence *const *objects)
{
	struct event_bad_address fault;

	process_start();
	if (argument_error(request) || !is_device_or_host(request->sides[TO].number) ||
	    !is_device_or_host(request->sides[FROM].number) || has_bad_address(request, &fault))
		return execute(request);

	const size_t length = count > 0 && objects ? (size_t)count : 0;
	struct libomp_dependence *list = must_allocate(length, sizeof(*list));

	for (size_t i = 0; i < length; i++)
		list[i] = *objects[i];
	request->routine.nowait = true;
	libomp_defer(execute_and_free, own_copy(request),
		     (struct libomp_dependences){list, (int32_t)length});
	free(list);
	return 0;
}

#define DEPEND_PARAMETERS int depend_count, struct libomp_dependence *const *depend_objects

#define COPY_PARAMETERS \
	void *to, const void *from, size_t size, size_t to_offset, size_t from_offset, \
		int to_device, int from_device
#define COPY_REQUEST \
	(&(struct request){.routine = ROUTINE(omp_target_memcpy), \
			   .sides = {{(uintptr_t)to, to_device, .offset = to_offset}, \
				     {(uintptr_t)from, from_device, .offset = from_offset}}, \
			   .size = size})

EXPORT int omp_target_memcpy(COPY_PARAMETERS)
{
	return execute(COPY_REQUEST);
}

EXPORT int omp_target_memcpy_async(COPY_PARAMETERS, DEPEND_PARAMETERS)
{
	return defer(COPY_REQUEST, depend_count, depend_objects);
}

#define RECTANGLE_PARAMETERS \
	void *to, const void *from, size_t element_size, int rank, const size_t *volume, \
		const size_t *to_offsets, const size_t *from_offsets, const size_t *to_dimensions, \
		const size_t *from_dimensions, int to_device, int from_device
#define RECTANGLE_REQUEST \
	(&(struct request){ \
		.routine = ROUTINE(omp_target_memcpy_rect), \
		.sides = {{(uintptr_t)to, to_device, NULL, to_offsets, to_dimensions, 0}, \
			  {(uintptr_t)from, from_device, NULL, from_offsets, from_dimensions, 0}}, \
		.size = element_size, \
		.rank = rank, \
		.volume = volume})

/* Two null pointers ask how many dimensions are supported. */
EXPORT int omp_target_memcpy_rect(RECTANGLE_PARAMETERS)
{
	return to || from ? execute(RECTANGLE_REQUEST) : INT_MAX;
}

EXPORT int omp_target_memcpy_rect_async(RECTANGLE_PARAMETERS, DEPEND_PARAMETERS)
{
	return to || from ? defer(RECTANGLE_REQUEST, depend_count, depend_objects) : INT_MAX;
}

#define FILL_REQUEST \
	(&(struct request){.routine = ROUTINE(omp_target_memset), \
			   .sides = {{.address = (uintptr_t)to, .number = device}, \
				     {.address = (uintptr_t)to, .number = device}}, \
			   .size = to ? size : 0, \
			   .fill_value = value})

EXPORT void *omp_target_memset(void *to, int value, size_t size, int device)
{
	return execute(FILL_REQUEST) ? NULL : to;
}

EXPORT void *omp_target_memset_async(void *to, int value, size_t size, int device,
				     DEPEND_PARAMETERS)
{
	return defer(FILL_REQUEST, depend_count, depend_objects) ? NULL : to;
}
