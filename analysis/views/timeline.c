/*
 * `offtrace timeline`: the marks as trace-event JSON, each written as soon as it ends.
 *
 * Viewers need the slices of a track to nest, so each thread has a track of its own on each device.
 * Hosts and reused ids make real pids and tids collide: those are in the tracks' names instead.
 */
#include <inttypes.h>

#include "analysis/views/marker.h"
#include "tracepoints/trace_event.h"

/* For all of an event but the two strings that may be of any length. */
#define FIXED_ROOM 512

struct timeline {
	struct marker marker;
	const struct options *options;
	GString *buffer;
	bool has_events;
	unsigned last_id; /* Of processes and tracks, which viewers keep in one space. */
	struct slot slot;
	struct tally tracks;
};

struct track {
	struct track_key {
		const struct thread *thread;
		const struct device *device; /* NULL for the thread's own track. */
	} key;
	unsigned id;
};

static const char *const categories[] = {
	[MARK_CONSTRUCT] = "construct",
	[MARK_KERNEL] = "kernel",
	[MARK_TO_DEVICE] = "to_device",
	[MARK_FROM_DEVICE] = "from_device",
	[MARK_BETWEEN_DEVICES] = "between_devices",
	[MARK_ALLOCATION] = "allocation",
	[MARK_RELEASE] = "allocation",
	[MARK_MEMORY] = "memory",
	[MARK_MAPPING] = "mapping",
	[MARK_PHASE] = "phase",
	[MARK_ENDING] = "ending",
};

/* `string` is the one that the caller will add, or "". */
static struct text begin_event(struct timeline *timeline, const struct process *process,
			       struct trace_event event, const char *string)
{
	const size_t room =
		FIXED_ROOM + trace_event_string_room(event.name) + trace_event_string_room(string);
	struct text text = {g_string_set_size(timeline->buffer, room)->str, room, 0};
	unsigned *id = process_slot(process, timeline->slot);

	text_add(&text, "%s\n", timeline->has_events ? "," : TRACE_EVENTS_HEAD);
	timeline->has_events = true;
	if (!*id)
		*id = ++timeline->last_id;
	event.pid = *id;
	trace_event_begin(&text, &event);
	return text;
}

/* Closes the event's arguments, and the event. */
static void end_event(const struct timeline *timeline, const struct text *text)
{
	fprintf(timeline->options->output, "%s}}", text->bytes);
}

/* Of a track, or with 0 of the process. */
static void write_name(struct timeline *timeline, const struct process *process, unsigned track,
		       const char *name)
{
	const struct trace_event event = {
		.phase = 'M', .track = track, .name = track ? "thread_name" : "process_name"};
	struct text text = begin_event(timeline, process, event, name);

	text_add(&text, ",\"args\":{\"name\":");
	trace_event_add_string(&text, name);
	end_event(timeline, &text);
}

static unsigned track_of(struct timeline *timeline, const struct mark *mark)
{
	const bool is_on_host = mark->kind == MARK_CONSTRUCT || mark->kind == MARK_ALLOCATION ||
				mark->kind == MARK_RELEASE || mark->kind == MARK_ENDING;
	const struct track_key key = {mark->thread, is_on_host ? NULL : mark->device};
	struct track *track = TALLY_GET(&timeline->tracks, struct track, &key);

	if (!track->id) {
		struct text name = TEXT_ON_STACK(64);

		if (key.device)
			text_add(&name, "device %" PRId32 " for ", key.device->number);
		text_add(&name, "thread %" PRIu32, key.thread->tid);
		track->id = ++timeline->last_id;
		write_name(timeline, mark->process, track->id, name.bytes);
	}
	return track->id;
}

/* A whole slice, or one edge of a mapping's life. */
static void write_mark(struct timeline *timeline, const struct mark *mark, char phase)
{
	const struct trace_event event = {
		.phase = phase,
		.track = mark->mapping ? 0 : track_of(timeline, mark),
		.time = phase == 'e' ? mark->end : mark->start,
		.duration = mark->end - mark->start,
		.category = categories[mark->kind],
		.name = mark_name(mark),
	};
	struct text text = begin_event(timeline, mark->process, event, mark->site->place);

	if (mark->mapping)
		text_add(&text, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", mark->mapping->id);
	text_add(&text, ",\"args\":{\"at\":");
	trace_event_add_string(&text, mark->site->place);
	text_add(&text, ",\"device\":%" PRId32, mark->device->number);
	if (mark->bytes)
		text_add(&text, ",\"bytes\":%" PRIu64, mark->bytes);
	end_event(timeline, &text);
}

/* A process's ranges need not nest with anything, so a phase is a pair of edges. */
static void write_phase(struct timeline *timeline, const struct mark *mark, char edge)
{
	const struct trace_event event = {.phase = edge,
					  .time = edge == 'e' ? mark->end : mark->start,
					  .category = categories[mark->kind],
					  .name = mark->title};
	struct text text = begin_event(timeline, mark->process, event, "");

	text_add(&text,
		 ",\"id2\":{\"local\":\"phase %" PRIu32 " %u %" PRIu64
		 "\"},\"args\":{\"thread\":%" PRIu32,
		 mark->thread->tid, mark->phase->depth, mark->phase->range, mark->thread->tid);
	end_event(timeline, &text);
}

static void write_ending(struct timeline *timeline, const struct mark *mark)
{
	const struct trace_event event = {.phase = 'i',
					  .track = track_of(timeline, mark),
					  .time = mark->start,
					  .category = categories[mark->kind],
					  .name = mark->title};
	struct text text = begin_event(timeline, mark->process, event, "");

	text_add(&text, ",\"s\":\"p\",\"args\":{\"signal\":%d", mark->process->signal);
	end_event(timeline, &text);
}

static void write_counter(struct timeline *timeline, const struct mark *mark)
{
	g_autofree char *name = g_strdup_printf("device %" PRId32 " memory", mark->device->number);
	const struct trace_event event = {.phase = 'C',
					  .time = mark->start,
					  .category = categories[mark->kind],
					  .name = name};
	struct text text = begin_event(timeline, mark->process, event, "");

	text_add(&text, ",\"args\":{\"bytes\":%" PRIu64, mark->bytes);
	end_event(timeline, &text);
}

static void timeline_draw(void *self, const struct mark *whole)
{
	struct timeline *timeline = self;
	struct mark mark = *whole;

	mark.start = MAX(mark.start, timeline->options->from);
	mark.end = MIN(mark.end, timeline->options->to ?: UINT64_MAX);
	if (mark.start > mark.end)
		return;
	if (mark.kind == MARK_MEMORY) {
		write_counter(timeline, &mark);
	} else if (mark.kind == MARK_PHASE) {
		write_phase(timeline, &mark, 'b');
		write_phase(timeline, &mark, 'e');
	} else if (mark.kind == MARK_ENDING) {
		write_ending(timeline, &mark);
	} else if (mark.kind == MARK_MAPPING) {
		write_mark(timeline, &mark, 'b');
		write_mark(timeline, &mark, 'e');
	} else {
		write_mark(timeline, &mark, 'X');
	}
}

static void *timeline_create(const struct run *run, const struct options *options, struct slot slot)
{
	struct timeline *timeline = g_new(struct timeline, 1);

	*timeline = (struct timeline){
		.marker = {.run = run, .draw = timeline_draw},
		.options = options,
		.buffer = g_string_new(NULL),
		.slot = slot,
	};
	return timeline;
}

static void timeline_destroy(void *self)
{
	struct timeline *timeline = self;

	marker_clear(&timeline->marker);
	tally_clear(&timeline->tracks);
	g_string_free(timeline->buffer, true);
	g_free(timeline);
}

static void timeline_process_end(void *self, struct process *process, struct report *report)
{
	marker_on_process_end(self, process, report);
	write_name(self, process, 0, process->label);
}

static void timeline_finish(void *self, struct report *report)
{
	struct timeline *timeline = self;

	marker_on_finish(self, report);
	fputs(timeline->has_events ? TRACE_EVENTS_TAIL : TRACE_EVENTS_HEAD TRACE_EVENTS_TAIL,
	      timeline->options->output);
}

const struct analysis timeline_analysis = {
	.name = "timeline",
	.create = timeline_create,
	.destroy = timeline_destroy,
	.slot_sizes = {.process = sizeof(unsigned)},
	.on = {[EVENT_construct_end] = marker_on_construct_end},
	.operation = marker_on_operation,
	.mapping_begin = marker_on_mapping_begin,
	.mapping_end = marker_on_mapping_end,
	.phase_end = marker_on_phase_end,
	.process_end = timeline_process_end,
	.finish = timeline_finish,
};
