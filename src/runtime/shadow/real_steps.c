#include "src/runtime/shadow/real_steps.h"

#include <errno.h>

#include "src/runtime/mapping/map.h"
#include "src/runtime/shadow/deferred_copies.h"
#include "src/runtime/shadow/deviations.h"
#include "src/runtime/shadow/following.h"
#include "src/runtime/shadow/observed_call.h"
#include "src/runtime/shadow/real_copies.h"
#include "src/runtime/shadow/real_runtime.h"
#include "src/util/clock.h"

/* A runtime may allocate so much more than a struct's members, to align them. */
#define MOST_PADDING 64
/* A block that comes or goes faster is one of the runtime's cache, and like ours makes no event. */
#define CACHED_NANOSECONDS 1000

const void *real_steps_caller(const void *caller)
{
	return is_wrappers_code(caller) && current_call ? current_call->construct.origin.caller
							: caller;
}

static struct item *find_allocated(const struct observed_call *call, uintptr_t host, size_t size)
{
	const struct construct *construct = &call->construct;

	for (size_t i = call->entered; call->stage == STAGE_ENTER && i < construct->item_count;
	     i++) {
		struct item *item = &construct->items[i];

		if (item->begin == host && item->size && !(item->type & MAP_NOT_MAPPED) &&
		    size - item->size < MOST_PADDING)
			return item;
	}
	return NULL;
}

static void note_lack_of_memory(struct observed_call *call, const struct item *item, size_t size)
{
	struct construct *construct = &call->construct;

	if (!call->failure.message)
		call->failure = (struct event_error){
			.header.type = EVENT_error,
			.kind = ERROR_out_of_memory,
			.device = construct->device_number,
			.site = construct_site(construct)->id,
			.variable = item ? site_of_variable(item->name)->id : 0,
			.size = size,
			.message = must_format("cannot allocate %zu bytes on device %d", size,
					       construct->device_number)};
}

static void take_allocation(struct observed_call *call, const struct tool_operation *operation)
{
	const uint64_t duration = clock_now() - call->operation_start;
	const uintptr_t block = operation->destination.address;
	struct item *item = find_allocated(call, operation->source.address, operation->size);

	if (!block) {
		note_lack_of_memory(call, item, operation->size);
		return;
	}
	if (duration >= CACHED_NANOSECONDS)
		EMIT(memory_allocate, .device = call->construct.device_number, .address = block,
		     .size = operation->size,
		     .purpose = item ? PURPOSE_mapping : PURPOSE_firstprivate,
		     .duration = duration);
	if (item)
		follow_allocation(call, item, block, operation->size);
	else
		spans_add(&call->privates,
			  (struct span){.begin = block, .end = block + operation->size});
}

/* Returns the block's size, or 0 if it is no item's. */
static size_t mark_freed(struct observed_call *call, uintptr_t block)
{
	const size_t count = call->construct.item_count;

	for (size_t tried = 0, i = call->cursor; tried < count; tried++, i = (i ?: count) - 1) {
		struct mapping *mapping = item_lock_mapping(&call->construct.items[i]);

		if (!mapping)
			continue;

		const bool is_it = mapping->device_begin - mapping->padding == block;
		const size_t size = mapping->end - mapping->begin + mapping->padding;

		mapping->is_freed |= is_it;
		lock_release(&mapping->lock);
		if (is_it) {
			call->cursor = i;
			call->has_freed = true;
			return size;
		}
	}
	return 0;
}

/* Before the block goes, since another thread may then get its address at once. */
static void begin_free(struct observed_call *call, uintptr_t block)
{
	call_note_wait(call);
	call->freeing = (struct event_memory_free){.header.type = EVENT_memory_free,
						   .device = call->construct.device_number,
						   .address = block};
	for (size_t i = 0; i < call->privates.count; i++) {
		if (call->privates.list[i].begin == block) {
			call->freeing.size = call->privates.list[i].end - block;
			call->freeing.purpose = PURPOSE_firstprivate;
			return;
		}
	}
	call->freeing.size = mark_freed(call, block);
	if (!call->freeing.size)
		deviations_take_late_free(block);
}

static void end_free(struct observed_call *call)
{
	call->freeing.duration = clock_now() - call->operation_start;
	if (call->freeing.duration >= CACHED_NANOSECONDS && LISTENING(memory_free))
		emit(&call->freeing.header);
}

static bool is_copy(const struct tool_operation *operation)
{
	return operation->kind == OMPT_TO_DEVICE || operation->kind == OMPT_FROM_DEVICE;
}

static struct tool_place device_side(const struct tool_operation *operation)
{
	return operation->kind == OMPT_TO_DEVICE || operation->kind == OMPT_ALLOCATE
		       ? operation->destination
		       : operation->source;
}

static void take_routines_copy(struct observed_call *call, const struct tool_operation *copy)
{
	const bool is_sent = copy->kind == OMPT_TO_DEVICE;
	const bool is_between = !is_sent && device_by_number(copy->destination.device);
	const bool is_from_source = is_sent || is_between;

	call->is_queue_busy = true;
	EMIT(transfer,
	     .direction = is_between ? DIRECTION_between_devices
			  : is_sent  ? DIRECTION_to_device
				     : DIRECTION_from_device,
	     .size = copy->size, .cause = CAUSE_api,
	     .host = (is_from_source ? copy->source : copy->destination).address,
	     .device_address = (is_from_source ? copy->destination : copy->source).address);
}

static void take_constructs_copy(struct observed_call *call, const struct tool_operation *copy)
{
	const bool is_sent = copy->kind == OMPT_TO_DEVICE;

	call->is_queue_busy = true;
	real_copies_take(
		call,
		(struct transfer){.host = (is_sent ? copy->source : copy->destination).address,
				  .device = device_side(copy).address,
				  .size = copy->size},
		is_sent ? DIRECTION_to_device : DIRECTION_from_device);
}

static void take_in_construct(struct observed_call *call, enum ompt_endpoint endpoint,
			      const struct tool_operation *operation)
{
	if (is_copy(operation)) {
		take_constructs_copy(call, operation);
		return;
	}
	if (endpoint != OMPT_END && operation->kind == OMPT_DELETE)
		begin_free(call, operation->source.address);
	if (endpoint != OMPT_END)
		call->operation_start = clock_now();
	if (endpoint != OMPT_BEGIN && operation->kind == OMPT_DELETE)
		end_free(call);
	if (endpoint != OMPT_BEGIN && operation->kind == OMPT_ALLOCATE)
		take_allocation(call, operation);
}

/*
 * The copy of an asynchronous routine is made in a task, and a nowait construct's blocks may go
 * later.
 */
static void take_outside_calls(enum ompt_endpoint endpoint, const struct tool_operation *operation,
			       const void *caller)
{
	struct observed_call task = {
		.construct = {.kind = CONSTRUCT_omp_target_memcpy, .nowait = true}};

	if (operation->kind == OMPT_DELETE && endpoint != OMPT_END)
		deviations_take_late_free(operation->source.address);
	if (!is_copy(operation))
		return;
	task.construct.origin.caller =
		deferred_copies_caller(operation->destination.address) ?: caller;
	call_begin(&task, device_side(operation).device, NULL, NULL);
	take_routines_copy(&task, operation);
	call_end(&task, OUTCOME_done);
}

void real_steps_take_operation(enum ompt_endpoint endpoint, const struct tool_operation *operation,
			       const void *caller)
{
	if (!load_relaxed(&real_runtime_is_observed) ||
	    (is_copy(operation) && endpoint == OMPT_END))
		return;

	struct observed_call *call = current_call;
	const int program_errno = errno;

	if (!call || call->stage == STAGE_KERNEL) {
		take_outside_calls(endpoint, operation, caller);
	} else if (call->stage == STAGE_ROUTINE) {
		if (is_copy(operation))
			take_routines_copy(call, operation);
	} else if (call->stage != STAGE_IDLE &&
		   device_side(operation).device == call->construct.device_number) {
		take_in_construct(call, endpoint, operation);
	}
	errno = program_errno;
}

void real_steps_take_launch(enum ompt_endpoint endpoint)
{
	struct observed_call *call = current_call;
	const int program_errno = errno;

	if (!call || call->construct.kind != CONSTRUCT_target)
		return;
	if (endpoint != OMPT_END && call->stage == STAGE_ENTER)
		call_launch(call);
	if (endpoint != OMPT_BEGIN && call->stage == STAGE_KERNEL)
		call_leave_kernel(call);
	errno = program_errno;
}
