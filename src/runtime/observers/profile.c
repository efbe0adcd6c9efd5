#include "src/runtime/observers/profile.h"

#include <errno.h>
#include <inttypes.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/observers/output.h"
#include "src/runtime/observers/profile_file.h"
#include "src/util/clock.h"
#include "tracepoints/trace_event.h"

/* No event has more than six strings, and an element adds its name. */
#define ELEMENT TEXT_ON_STACK(8 * TRACE_EVENT_FIELD_ROOM)

/* Added to a thread's id for the track of its work on a device. Linux's ids stay below it. */
#define DEVICE_TRACK (1U << 22)

/*
 * Events that open and close a slice; the others are instants, unless they have a duration. One
 * thread may finish the image that another began, so those slices are of the asynchronous kind.
 */
static const struct {
	char phase;
	const char *name;
} slices[EVENT_TYPE_COUNT] = {
	[EVENT_construct_begin] = {'B', "construct"},
	[EVENT_construct_end] = {'E', ""},
	[EVENT_launch_begin] = {'B', "kernel"},
	[EVENT_launch_end] = {'E', ""},
	[EVENT_wait_begin] = {'B', "wait"},
	[EVENT_wait_end] = {'E', ""},
	[EVENT_device_init_begin] = {'B', "initialise device"},
	[EVENT_device_init_end] = {'E', ""},
	[EVENT_globals_init_begin] = {'b', "initialise image"},
	[EVENT_globals_init_end] = {'e', "initialise image"},
	[EVENT_init_wait_begin] = {'B', "wait for initialisation"},
	[EVENT_init_wait_end] = {'E', ""},
	[EVENT_constructors_begin] = {'b', "constructors"},
	[EVENT_constructors_end] = {'e', "constructors"},
	[EVENT_destructors_begin] = {'B', "destructors"},
	[EVENT_destructors_end] = {'E', ""},
	[EVENT_transfer] = {'B', "copy"},
};

static THREAD_LOCAL bool is_copying;
static THREAD_LOCAL uint64_t first_operation_time; /* Since the last wait for a queue, or 0. */

/* The begin and end of an asynchronous slice are paired by their category and id. */
static void add_image_id(struct text *text, const struct event *event)
{
	const struct event_field *device = event_classes[event->type].fields(), *image = device + 1;

	text_add(text, ",\"id\":\"%" PRIu32 ".%" PRIu64 ".%" PRIu64 "\"", event->pid,
		 event_field_number(event, device), event_field_number(event, image));
}

static void write_element(const struct event *event, struct trace_event element, bool has_fields)
{
	const bool is_asynchronous = element.phase == 'b' || element.phase == 'e';
	struct text text = ELEMENT;

	element.pid = event->pid;
	element.name_room = TRACE_EVENT_FIELD_ROOM;
	if (element.phase == 'E')
		element.name = NULL;
	else
		element.category = is_asynchronous ? "image" : event_classes[event->type].name;
	trace_event_begin(&text, &element);
	if (is_asynchronous)
		add_image_id(&text, event);
	if (has_fields)
		trace_event_add_fields(&text, event, &runtime_names);
	text_add(&text, "}");
	profile_file_add(event->pid, element.time, &text);
}

static const char *element_name(const struct event *event)
{
	const char *name = slices[event->type].name;

	if (event->type == EVENT_construct_begin)
		name = ENUM_LABEL(construct_kind, EVENT_AS(construct_begin, event)->kind);
	if (event->type == EVENT_transfer)
		name = ENUM_LABEL(direction, EVENT_AS(transfer, event)->direction);
	if (event->type == EVENT_launch_begin)
		name = runtime_names.lookup(runtime_names.context, FIELD_ENTRY,
					    EVENT_AS(launch_begin, event)->kernel);
	return name ? name : event_classes[event->type].name;
}

/* How long the step took that ended with this event. */
static uint64_t own_duration(const struct event *event)
{
	if (event->type == EVENT_memory_allocate)
		return EVENT_AS(memory_allocate, event)->duration;
	return event->type == EVENT_memory_free ? EVENT_AS(memory_free, event)->duration : 0;
}

/* The device's clock is not the host's: its first operation is drawn where it was queued. */
static struct trace_event device_element(const struct event_device_time *timing)
{
	return (struct trace_event){.phase = 'X',
				    .name = timing->is_launch ? "kernel on device"
							      : "copy on device",
				    .track = timing->header.tid + DEVICE_TRACK,
				    .time = first_operation_time + timing->start,
				    .duration = timing->duration};
}

static struct trace_event host_element(const struct event *event, uint64_t start, uint64_t duration)
{
	const char phase = slices[event->type].phase;
	const char other_phase = duration ? 'X' : 'i';

	return (struct trace_event){.phase = phase ? phase : other_phase,
				    .name = element_name(event),
				    .track = event->tid,
				    .time = start,
				    .duration = duration};
}

static void track_operations(const struct event *event, uint64_t time)
{
	const bool is_operation = is_copying || event->type == EVENT_launch_begin;

	if (is_operation && !first_operation_time)
		first_operation_time = time;
	if (event->type == EVENT_construct_begin ||
	    (event->type == EVENT_wait_end && EVENT_AS(wait_end, event)->kind == WAIT_queue))
		first_operation_time = 0;
}

static bool is_last_chance(const struct event *event)
{
	return event->type == EVENT_process_end ||
	       (event->type == EVENT_error && EVENT_AS(error, event)->fatal);
}

static void profile_observe(const struct event *event)
{
	const int saved_errno = errno;
	const uint64_t duration = own_duration(event);
	const uint64_t start = clock_now() - duration;
	const bool ends_copy = is_copying;

	is_copying = event->type == EVENT_transfer;
	if (ends_copy)
		write_element(
			event,
			(struct trace_event){.phase = 'E', .track = event->tid, .time = start},
			false);
	track_operations(event, start);
	if (event->type == EVENT_device_time)
		write_element(event, device_element(EVENT_AS(device_time, event)), true);
	else if (event->type != EVENT_site && event->type != EVENT_entry)
		write_element(event, host_element(event, start, duration), true);
	if (is_last_chance(event))
		profile_file_finish(event->pid);
	errno = saved_errno;
}

void profile_start(const char *path)
{
	if (profile_file_create(path))
		emit_add_observer(profile_observe);
}
