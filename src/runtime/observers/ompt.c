#include "src/runtime/observers/ompt.h"

#include <stdlib.h>

#include "src/runtime/observers/current.h"
#include "src/runtime/observers/tool.h"

#define NOWHERE ((struct tool_place){0, -1})

/* A construct in progress. A routine that a host-device kernel calls is inside another. */
struct frame {
	struct tool_scope scope;
	struct frame *outer;
	bool has_begun;
	struct tool_operation copy; /* In flight, unless its kind is OMPT_NO_OPERATION. */
	struct tool_operation *private_blocks; /* Their deletions, due at the end. */
	size_t private_count;
};

static THREAD_LOCAL struct frame *frame;

static enum ompt_target_kind target_kind(enum construct_kind kind)
{
	static const enum ompt_target_kind kinds[] = {
		[CONSTRUCT_target] = OMPT_TARGET,
		[CONSTRUCT_enter_data] = OMPT_ENTER_DATA,
		[CONSTRUCT_exit_data] = OMPT_EXIT_DATA,
		[CONSTRUCT_update] = OMPT_UPDATE,
	};

	return kind < LENGTH(kinds) ? kinds[kind] : OMPT_NO_TARGET;
}

static struct tool_place on_host(uintptr_t address)
{
	int32_t host = 0;

	while (device_by_number(host))
		host++;
	return (struct tool_place){address, host};
}

static struct tool_place on_device(uintptr_t address)
{
	return (struct tool_place){address, current_device()};
}

/*
 * A tool must hear of a device and its images before it hears of a construct on it, and the events
 * come the other way round. So a construct that has to prepare its device begins at its first step.
 */
static void begin_once(void)
{
	if (frame->has_begun)
		return;
	frame->has_begun = true;
	tool_tell_device(frame->scope.device);
	if (frame->scope.kind != OMPT_NO_TARGET)
		tool_tell_target(&frame->scope, OMPT_BEGIN);
}

/* For a step that has no length of its own, or that the events report only afterwards. */
static void tell_whole(struct tool_operation operation)
{
	begin_once();
	tool_tell_operation(&frame->scope, OMPT_BEGIN, &operation);
	tool_tell_operation(&frame->scope, OMPT_END, &operation);
}

static struct tool_operation deletion(struct tool_place block, size_t size)
{
	return (struct tool_operation){OMPT_DELETE, block, NOWHERE, size};
}

static void open_frame(const struct event_construct_begin *begin)
{
	struct device *device = device_by_number(begin->device);
	struct frame *opened = must_allocate(1, sizeof(*opened));

	opened->scope.kind = target_kind(begin->kind);
	opened->scope.device = begin->device;
	opened->scope.caller = current()->origin.caller;
	opened->outer = frame;
	frame = opened;
	if (device && device_is_ready(device))
		begin_once();
}

static void close_frame(enum outcome outcome)
{
	struct frame *closed = frame;

	for (size_t i = 0; i < frame->private_count; i++)
		tell_whole(frame->private_blocks[i]);
	if (outcome == OUTCOME_done)
		begin_once();
	if (frame->has_begun && frame->scope.kind != OMPT_NO_TARGET)
		tool_tell_target(&frame->scope, OMPT_END);
	frame = closed->outer;
	free(closed->private_blocks);
	free(closed);
}

/* A private copy's block makes no event when it comes from the cache. */
static void allocate_private(const struct event_transfer *copy)
{
	const struct tool_place block = on_device(copy->device_address);

	tell_whole((struct tool_operation){OMPT_ALLOCATE, on_host(copy->host), block, copy->size});
	frame->private_blocks = must_resize(frame->private_blocks, frame->private_count + 1,
					    sizeof(*frame->private_blocks));
	frame->private_blocks[frame->private_count++] = deletion(block, copy->size);
}

static struct tool_operation copy_operation(const struct event_transfer *copy)
{
	const struct tool_place host = on_host(copy->host),
				device = on_device(copy->device_address);
	const struct tool_place other = {copy->device_address, current()->target_number};

	if (copy->direction == DIRECTION_to_device)
		return (struct tool_operation){OMPT_TO_DEVICE, host, device, copy->size};
	if (copy->direction == DIRECTION_from_device)
		return (struct tool_operation){OMPT_FROM_DEVICE, device, host, copy->size};
	return (struct tool_operation){OMPT_FROM_DEVICE, on_device(copy->host), other, copy->size};
}

static void begin_copy(const struct event_transfer *copy)
{
	begin_once();
	if (copy->cause == CAUSE_firstprivate)
		allocate_private(copy);
	frame->copy = copy_operation(copy);
	tool_tell_operation(&frame->scope, OMPT_BEGIN, &frame->copy);
}

static void end_copy(void)
{
	if (frame->copy.kind == OMPT_NO_OPERATION)
		return;
	tool_tell_operation(&frame->scope, OMPT_END, &frame->copy);
	frame->copy.kind = OMPT_NO_OPERATION;
}

static void tell_creation(const struct event_map_create *created)
{
	tell_whole((struct tool_operation){
		created->kind == MAPPING_associated ? OMPT_ASSOCIATE : OMPT_ALLOCATE,
		on_host(created->host), on_device(created->device_address), created->size});
}

static void tell_allocation(const struct event_memory_allocate *block)
{
	if (block->purpose == PURPOSE_api && device_by_number(block->device))
		tell_whole((struct tool_operation){OMPT_ALLOCATE, on_host(0),
						   on_device(block->address), block->size});
}

static void tell_release(const struct event_memory_free *block)
{
	if (block->purpose == PURPOSE_api && device_by_number(block->device))
		tell_whole(deletion(on_device(block->address), block->size));
}

static void tell_launch(enum ompt_endpoint endpoint)
{
	begin_once();
	tool_tell_submit(&frame->scope, endpoint, current()->teams);
}

static void observe_step(const struct event *event)
{
	if (event->type == EVENT_construct_end)
		close_frame(EVENT_AS(construct_end, event)->outcome);
	else if (event->type == EVENT_map_create)
		tell_creation(EVENT_AS(map_create, event));
	else if (event->type == EVENT_transfer)
		begin_copy(EVENT_AS(transfer, event));
	else if (event->type == EVENT_memory_allocate)
		tell_allocation(EVENT_AS(memory_allocate, event));
	else if (event->type == EVENT_memory_free)
		tell_release(EVENT_AS(memory_free, event));
	else if (event->type == EVENT_launch_begin || event->type == EVENT_launch_end)
		tell_launch(event->type == EVENT_launch_begin ? OMPT_BEGIN : OMPT_END);
}

/* Only these come with no lock held, and may reach the tool. */
static bool concerns_tools(enum event_type type)
{
	static const bool concerns[EVENT_TYPE_COUNT] = {
		[EVENT_construct_begin] = true,	 [EVENT_construct_end] = true,
		[EVENT_launch_begin] = true,	 [EVENT_launch_end] = true,
		[EVENT_wait_begin] = true,	 [EVENT_map_create] = true,
		[EVENT_map_enter] = true,	 [EVENT_map_exit] = true,
		[EVENT_transfer] = true,	 [EVENT_memory_allocate] = true,
		[EVENT_memory_free] = true,	 [EVENT_device_init_end] = true,
		[EVENT_globals_init_end] = true,
	};

	return concerns[type];
}

void ompt_observe(const struct event *event)
{
	const struct event_globals_init_end *loaded = EVENT_AS(globals_init_end, event);

	if (!concerns_tools(event->type) || !tool_is_listening())
		return;
	if (frame) {
		end_copy();
		observe_step(event);
	}
	if (event->type == EVENT_construct_begin)
		open_frame(EVENT_AS(construct_begin, event));
	else if (event->type == EVENT_device_init_end)
		tool_tell_device(EVENT_AS(device_init_end, event)->device);
	else if (event->type == EVENT_globals_init_end)
		tool_tell_image(loaded->device, registry_image_by_id(loaded->image));
}

void ompt_observe_removal(const struct event_mapping_state *row)
{
	const struct tool_place block = {row->device_address, row->device};

	if (!frame || !tool_is_listening())
		return;
	end_copy();
	if (row->kind == MAPPING_associated)
		tell_whole((struct tool_operation){OMPT_DISASSOCIATE, on_host(row->host), block,
						   row->size});
	else
		tell_whole(deletion(block, row->size));
}
