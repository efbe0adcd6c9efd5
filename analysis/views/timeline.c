/*
 * `offtrace timeline`: the marks as trace-event JSON, each written as soon as it ends.
 *
 * Viewers need the slices of a track to nest, so each thread has a track of its own on each device.
 * Hosts and reused ids make real pids and tids collide: those are in the tracks' names instead.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/output/format.h"
#include "analysis/views/marker.h"

#define MICROSECONDS_FORMAT "%" PRIu64 ".%03u"
#define MICROSECONDS(nanoseconds) (nanoseconds) / 1000, (unsigned)((nanoseconds) % 1000)

struct timeline {
	struct marker marker;
	const struct options *options;
	FILE *output;
	const char *separator;
	unsigned last_id; /* Of processes and tracks, which viewers keep in one space. */
	struct slot slot;
	struct tally tracks;
	struct id_map
		quoted; /* JSON strings, by the address of a text that lasts as long as the run. */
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
};

static const char *quote(struct timeline *timeline, const char *text)
{
	char *quoted = id_map_get(&timeline->quoted, (uintptr_t)text);

	if (!quoted) {
		json_t *string = json_text(text);

		quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
		json_decref(string);
		id_map_set(&timeline->quoted, (uintptr_t)text, quoted);
	}
	return quoted;
}

/* Leaves the event's object open. */
static void begin_event(struct timeline *timeline, char phase, const struct process *process)
{
	unsigned *id = process_slot(process, timeline->slot);

	if (!*id)
		*id = ++timeline->last_id;
	fprintf(timeline->output, "%s{\"ph\":\"%c\",\"pid\":%u", timeline->separator, phase, *id);
	timeline->separator = ",\n";
}

static void write_track_name(struct timeline *timeline, const struct track *track)
{
	begin_event(timeline, 'M', track->key.thread->process);
	fprintf(timeline->output, ",\"tid\":%u,\"name\":\"thread_name\",\"args\":{\"name\":\"",
		track->id);
	if (track->key.device)
		fprintf(timeline->output, "device %" PRId32 " for ", track->key.device->number);
	fprintf(timeline->output, "thread %" PRIu32 "\"}}", track->key.thread->tid);
}

static unsigned track_of(struct timeline *timeline, const struct mark *mark)
{
	const bool is_on_host = mark->kind == MARK_CONSTRUCT || mark->kind == MARK_ALLOCATION ||
				mark->kind == MARK_RELEASE;
	const struct track_key key = {mark->thread, is_on_host ? NULL : mark->device};
	struct track *track = TALLY_GET(&timeline->tracks, struct track, &key);

	if (!track->id) {
		track->id = ++timeline->last_id;
		write_track_name(timeline, track);
	}
	return track->id;
}

/* Closes the event's object. */
static void write_description(struct timeline *timeline, const struct mark *mark)
{
	fprintf(timeline->output,
		",\"cat\":\"%s\",\"name\":%s,\"args\":{\"at\":%s,\"device\":%" PRId32,
		categories[mark->kind], quote(timeline, mark_name(mark)),
		quote(timeline, mark->site->place), mark->device->number);
	if (mark->bytes)
		fprintf(timeline->output, ",\"bytes\":%" PRIu64, mark->bytes);
	fputs("}}", timeline->output);
}

static void write_slice(struct timeline *timeline, const struct mark *mark)
{
	const unsigned track = track_of(timeline, mark);

	begin_event(timeline, 'X', mark->process);
	fprintf(timeline->output,
		",\"tid\":%u,\"ts\":" MICROSECONDS_FORMAT ",\"dur\":" MICROSECONDS_FORMAT, track,
		MICROSECONDS(mark->start), MICROSECONDS(mark->end - mark->start));
	write_description(timeline, mark);
}

static void write_lifetime_edge(struct timeline *timeline, const struct mark *mark, char phase,
				uint64_t time)
{
	begin_event(timeline, phase, mark->process);
	fprintf(timeline->output,
		",\"id2\":{\"local\":\"0x%" PRIx64 "\"},\"ts\":" MICROSECONDS_FORMAT,
		mark->mapping->id, MICROSECONDS(time));
	write_description(timeline, mark);
}

static void write_counter(struct timeline *timeline, const struct mark *mark)
{
	begin_event(timeline, 'C', mark->process);
	fprintf(timeline->output,
		",\"ts\":" MICROSECONDS_FORMAT ",\"cat\":\"%s\",\"name\":\"device %" PRId32
		" memory\",\"args\":{\"bytes\":%" PRIu64 "}}",
		MICROSECONDS(mark->start), categories[mark->kind], mark->device->number,
		mark->bytes);
}

static void timeline_draw(void *self, const struct mark *whole)
{
	struct timeline *timeline = self;
	struct mark mark = *whole;

	mark.start = MAX(mark.start, timeline->options->from);
	mark.end = MIN(mark.end, timeline->options->to);
	if (mark.start > mark.end)
		return;
	if (mark.kind == MARK_MEMORY) {
		write_counter(timeline, &mark);
	} else if (mark.kind == MARK_MAPPING) {
		write_lifetime_edge(timeline, &mark, 'b', mark.start);
		write_lifetime_edge(timeline, &mark, 'e', mark.end);
	} else {
		write_slice(timeline, &mark);
	}
}

static void *timeline_create(const struct run *run, const struct options *options, struct slot slot)
{
	struct timeline *timeline = g_new(struct timeline, 1);

	*timeline = (struct timeline){
		.marker = {.run = run, .draw = timeline_draw},
		.options = options,
		.output = options->output,
		.separator = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n",
		.slot = slot,
	};
	return timeline;
}

static void timeline_destroy(void *self)
{
	struct timeline *timeline = self;

	marker_clear(&timeline->marker);
	tally_clear(&timeline->tracks);
	id_map_clear(&timeline->quoted, free);
	g_free(timeline);
}

static void timeline_process_end(void *self, struct process *process, struct report *report)
{
	struct timeline *timeline = self;

	marker_on_process_end(self, process, report);
	begin_event(timeline, 'M', process);
	fprintf(timeline->output, ",\"name\":\"process_name\",\"args\":{\"name\":%s}}",
		quote(timeline, process->label));
}

static void timeline_finish(void *self, struct report *report)
{
	struct timeline *timeline = self;

	marker_on_finish(self, report);
	fprintf(timeline->output, "%s]}\n", timeline->last_id ? "\n" : timeline->separator);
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
	.process_end = timeline_process_end,
	.finish = timeline_finish,
};
