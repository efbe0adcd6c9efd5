#include "analysis/decode/reader.h"

#include "analysis/decode/decoder.h"
#include "src/trace/failure.h"
#include "src/trace/side_reader.h"

/* A larger number is damage. */
#define MAX_PLAUSIBLE_VERSION 9999

/* A trace or a stream. It holds the object, whose address is its key. */
struct source {
	const bt_stream *stream;
	struct recording *recording;
	unsigned channels;
	bool has_begun;
};

static void source_free(void *data)
{
	bt_stream_put_ref(((struct source *)data)->stream);
	g_free(data);
}

static struct source *source_new(const bt_stream *stream, struct recording *recording)
{
	struct source *source = g_new0(struct source, 1);

	bt_stream_get_ref(stream);
	source->stream = stream;
	source->recording = recording;
	return source;
}

void reader_clear(struct reader *reader)
{
	g_clear_pointer(&reader->merge, merge_free);
	id_map_clear(&reader->decoders_by_class, decoder_free);
	id_map_clear(&reader->sources_by_stream, source_free);
	id_map_clear(&reader->sources_by_trace, source_free);
	g_clear_pointer(&reader->run, run_free);
}

bool reader_start(struct reader *reader, const char *stream_path, GError **error)
{
	if (reader->run)
		return true;

	g_autofree char *found = stream_path ? side_reader_find_folder(stream_path) : NULL;
	const char *folder = reader->folder ?: found;
	struct side_info *info = reader->share ?: side_info_new();

	if (folder && !reader->share && !side_info_load(info, folder, error)) {
		side_info_free(info);
		return false;
	}
	reader->run = run_new(reader->analyses, reader->options, info);
	for (unsigned i = 0; reader->damage && i < reader->damage->len; i++)
		run_add_damage(reader->run, reader->damage->pdata[i]);
	return true;
}

/* Marks the events that the class has, and returns its channels. */
static unsigned survey_stream_class(const bt_stream_class *class, bool *is_enabled)
{
	unsigned channels = 0;

	for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(class); i++) {
		const enum event_type type = event_class_type(
			bt_stream_class_borrow_event_class_by_index_const(class, i));

		if (type == EVENT_TYPE_COUNT)
			continue;
		is_enabled[type] = true;
		channels |= event_classes[type].level == LEVEL_LIFECYCLE ? CHANNEL_LIFECYCLE
									 : CHANNEL_STEPS;
	}
	return channels;
}

/* LTTng describes only the events that a recording enabled. */
static void survey_trace(struct recording *recording, const bt_trace *trace)
{
	const bt_trace_class *class = bt_trace_borrow_class_const(trace);
	bool is_enabled[EVENT_TYPE_COUNT] = {false};

	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(class); i++)
		survey_stream_class(bt_trace_class_borrow_stream_class_by_index_const(class, i),
				    is_enabled);
	recording_set_enabled(recording, is_enabled);
}

static struct recording *find_recording(struct reader *reader, const bt_stream *stream)
{
	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	struct source *source = id_map_get(&reader->sources_by_trace, (uintptr_t)trace);

	if (source)
		return source->recording;

	const bt_value *host =
		bt_trace_borrow_environment_entry_value_by_name_const(trace, "hostname");
	const char *name = host && bt_value_is_string(host) ? bt_value_string_get(host) : "?";

	source = source_new(stream,
			    run_add_recording(reader->run, name, bt_stream_get_name(stream)));
	id_map_set(&reader->sources_by_trace, (uintptr_t)trace, source);
	return source->recording;
}

static bool take_stream(struct reader *reader, const bt_stream *stream, GError **error)
{
	bool is_enabled[EVENT_TYPE_COUNT];

	if (!reader_start(reader, bt_stream_get_name(stream), error))
		return false;

	struct source *source = source_new(stream, find_recording(reader, stream));

	source->channels = survey_stream_class(bt_stream_borrow_class_const(stream), is_enabled);
	recording_add_stream(source->recording, source->channels);
	id_map_set(&reader->sources_by_stream, (uintptr_t)stream, source);
	return true;
}

static struct source *source_of(const struct reader *reader, const bt_stream *stream)
{
	return id_map_get(&reader->sources_by_stream, (uintptr_t)stream);
}

static void start_stream(struct source *source, uint64_t time)
{
	if (!source->has_begun)
		recording_start_stream(source->recording, source->channels, time);
	source->has_begun = true;
}

static void take_packet(struct reader *reader, const bt_message *message, uint64_t time)
{
	const bt_packet *packet = bt_message_packet_beginning_borrow_packet_const(message);

	start_stream(source_of(reader, bt_packet_borrow_stream_const(packet)), time);
	reader->packets++;
}

/* The two kinds of loss have the same functions under two names. */
#define TAKE_LOSS(reader, message, kind) \
	do { \
		const bt_stream *stream = \
			bt_message_discarded_##kind##_borrow_stream_const(message); \
		const struct source *source = source_of(reader, stream); \
		uint64_t count = 1, until = FOR_EVER; \
		if (!source->channels) \
			break; \
		bt_message_discarded_##kind##_get_count(message, &count); \
		if (bt_stream_class_discarded_##kind##_have_default_clock_snapshots( \
			    bt_stream_borrow_class_const(stream))) \
			until = clock_snapshot_time( \
				bt_message_discarded_##kind##_borrow_end_default_clock_snapshot_const( \
					message)); \
		source->recording->lost_##kind = \
			add_capped(source->recording->lost_##kind, MAX(count, 1)); \
		recording_add_gap(source->recording, source->channels, until); \
	} while (0)

static void place_lost_packets(const struct reader *reader, const bt_message *message)
{
	const bt_stream *stream = bt_message_discarded_packets_borrow_stream_const(message);

	if (!bt_stream_class_discarded_packets_have_default_clock_snapshots(
		    bt_stream_borrow_class_const(stream)))
		return;
	recording_place_lost_packets(
		source_of(reader, stream)->recording,
		clock_snapshot_time(
			bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(
				message)),
		clock_snapshot_time(
			bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(
				message)));
}

static const struct decoder *find_decoder(struct reader *reader, const struct source *source,
					  const bt_event_class *class)
{
	struct decoder *decoder = id_map_get(&reader->decoders_by_class, (uintptr_t) class);

	if (decoder)
		return decoder;
	decoder = decoder_new(class);
	id_map_set(&reader->decoders_by_class, (uintptr_t) class, decoder);
	/* A live trace gains classes as it goes. */
	survey_trace(source->recording, bt_stream_borrow_trace_const(source->stream));
	return decoder;
}

/* 0 for an event that does not say. */
static uint32_t format_version(const union any_event *event)
{
	if (event->header.type == EVENT_process_start)
		return event->process_start.format_version;
	return event->header.type == EVENT_state_begin ? event->state_begin.format_version : 0;
}

static bool take_event(struct reader *reader, const bt_event *raw, uint64_t time, GError **error)
{
	const struct source *source = source_of(reader, bt_event_borrow_stream_const(raw));
	const struct decoder *decoder =
		find_decoder(reader, source, bt_event_borrow_class_const(raw));
	union any_event event;
	const enum decoding decoding = decoder_decode(decoder, raw, &event);

	if (decoding == DECODING_FOREIGN)
		return true;

	const uint32_t version = format_version(&event);

	if (version > TRACE_FORMAT_VERSION && version <= MAX_PLAUSIBLE_VERSION)
		return fail_with(
			error,
			"the trace has format version %u, and this offtrace reads version %d; use a newer offtrace",
			version, TRACE_FORMAT_VERSION);
	if (decoding == DECODING_DONE && version <= TRACE_FORMAT_VERSION) {
		run_take_event(reader->run, source->recording, time, &event.header);
	} else {
		source->recording->unknown_events++;
		recording_add_gap(source->recording, source->channels, time);
	}
	return true;
}

bool reader_take(struct reader *reader, const bt_message *message, uint64_t time, GError **error)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return take_event(reader, bt_message_event_borrow_event_const(message), time,
				  error);
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		return take_stream(reader, bt_message_stream_beginning_borrow_stream_const(message),
				   error);
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		take_packet(reader, message, time);
		return true;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		TAKE_LOSS(reader, message, events);
		return true;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		TAKE_LOSS(reader, message, packets);
		place_lost_packets(reader, message);
		return true;
	default:
		return true;
	}
}
