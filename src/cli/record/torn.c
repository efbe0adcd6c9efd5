#include "src/cli/record/torn.h"

#include <stdlib.h>
#include <string.h>

/* An event's header is a 16-bit id and 32 bits of time, or this id and then both in full. */
#define LONG_HEADER_ID 0xFFFF
#define LARGEST_THREAD_ID (1 << 22)
#define MOST_SUSPECTS 16

/* A layout is a string with a character for each field: its size in bytes, or one of these. */
#define LAYOUT_STRING 's'
#define LAYOUT_THREAD 't'

struct span {
	gsize begin;
	gsize end;
	guint64 time;
	guint32 thread;
	gboolean at_hole; /* It lies where the first hole is, or was until its writer went on. */
	gboolean has_string;
	gboolean doubtful; /* A string without its end may have run into the next event. */
};

struct scan {
	const struct ring_packet *packet;
	guint64 end_time;
	GHashTable *layouts; /* By event id. */
};

static char *parse_layout(const char *fields)
{
	g_autoptr(GRegex) part = g_regex_new("\\bsize = (\\d+);|\\bstring _| _tid;", 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	GString *layout = g_string_new(NULL);

	for (g_regex_match(part, fields, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *text = g_match_info_fetch(match, 0);
		g_autofree char *bits = g_match_info_fetch(match, 1);

		if (bits && *bits)
			g_string_append_c(layout, (char)(strtol(bits, NULL, 10) / CHAR_BIT));
		else if (g_str_has_prefix(text, "string"))
			g_string_append_c(layout, LAYOUT_STRING);
		else if (layout->len)
			layout->str[layout->len - 1] = LAYOUT_THREAD;
	}
	return g_string_free(layout, FALSE);
}

/* Babeltrace has no way to decode bytes at a given place, so the sizes are read from the text. */
static GHashTable *parse_layouts(const char *metadata, guint32 stream_class)
{
	g_autofree char *pattern =
		g_strdup_printf("^\tid = (\\d+);\n\tstream_id = %u;(.*?)^};", stream_class);
	g_autoptr(GRegex) event = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	GHashTable *layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	for (g_regex_match(event, metadata, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *id = g_match_info_fetch(match, 1);
		g_autofree char *fields = g_match_info_fetch(match, 2);

		g_hash_table_insert(layouts, GSIZE_TO_POINTER(strtoul(id, NULL, 10)),
				    parse_layout(fields));
	}
	return layouts;
}

/* Extends `span` by a number, which reads as 0 past the end of the packet. */
static guint64 take(const struct scan *scan, struct span *span, gsize size)
{
	guint64 value = 0;

	if (size <= sizeof(value) && span->end + size <= scan->packet->size)
		memcpy(&value, scan->packet->bytes + span->end, size);
	span->end += size;
	return value;
}

static const char *take_header(const struct scan *scan, struct span *span)
{
	guint64 id = take(scan, span, sizeof(guint16));

	if (id == LONG_HEADER_ID) {
		id = take(scan, span, sizeof(guint32));
		span->time = take(scan, span, sizeof(guint64));
	} else {
		span->time += (guint32)(take(scan, span, sizeof(guint32)) - span->time);
	}
	return g_hash_table_lookup(scan->layouts, GSIZE_TO_POINTER(id));
}

/* Whether the bytes at `begin` can be an event that came after `time`. */
static gboolean read_event(const struct scan *scan, gsize begin, guint64 time, struct span *span)
{
	*span = (struct span){.begin = begin, .end = begin, .time = time};

	const char *layout = take_header(scan, span);

	if (!layout || span->time < time || span->time > scan->end_time)
		return FALSE;
	span->has_string = strchr(layout, LAYOUT_STRING) != NULL;
	for (; *layout; layout++) {
		if (*layout == LAYOUT_THREAD)
			span->thread = take(scan, span, sizeof(guint32));
		else if (*layout != LAYOUT_STRING)
			take(scan, span, *layout);
		else
			while (take(scan, span, 1))
				continue;
	}
	return span->end <= scan->packet->size && span->thread && span->thread <= LARGEST_THREAD_ID;
}

/* Lists what looks like an event from the first hole on, and returns the bytes between those. */
static gsize find_events(const struct scan *scan, guint64 time, GArray *spans)
{
	gsize skipped = 0;
	struct span span;

	for (gsize at = sizeof(struct packet_header); at < scan->packet->size;) {
		if (!read_event(scan, at, time, &span)) {
			at++;
			skipped++;
			continue;
		}
		span.at_hole = at == scan->packet->whole;
		if (at >= scan->packet->whole)
			g_array_append_val(spans, span);
		at = span.end;
		time = span.time;
	}
	return skipped;
}

/* An event that looks whole may still be half written, but only if it is its thread's last. */
static GPtrArray *find_suspects(const GArray *spans, gsize end)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *suspects = g_ptr_array_new();

	for (unsigned int i = spans->len; i--;) {
		struct span *span = &g_array_index(spans, struct span, i);

		span->doubtful = span->has_string && span->end != end;
		end = span->begin;
		if (g_hash_table_add(seen, GUINT_TO_POINTER(span->thread)))
			g_ptr_array_add(suspects, span);
	}
	return suspects;
}

static gboolean choice_explains(const GPtrArray *suspects, guint32 choice, gsize missing)
{
	gsize size = 0;

	for (unsigned int i = 0; i < suspects->len; i++) {
		const struct span *span = suspects->pdata[i];

		if (span->doubtful || (span->at_hole && !(choice >> i & 1)))
			return FALSE;
		size += choice >> i & 1 ? span->end - span->begin : 0;
	}
	return size == missing;
}

/*
 * Empties the suspects that can make up the `missing` bytes, or all of them if none can. Returns
 * whether those were certainly the unfinished ones.
 */
static gboolean drop_unfinished(const GArray *spans, gsize end, gsize missing)
{
	g_autoptr(GPtrArray) suspects = find_suspects(spans, end);
	guint32 choices = suspects->len <= MOST_SUSPECTS ? 1U << suspects->len : 0;
	guint32 guilty = 0;
	unsigned int solutions = 0;

	for (guint32 choice = 0; choice < choices; choice++) {
		if (choice_explains(suspects, choice, missing)) {
			guilty |= choice;
			solutions++;
		}
	}
	for (unsigned int i = 0; i < suspects->len; i++) {
		struct span *span = suspects->pdata[i];

		if (!solutions || guilty >> i & 1)
			span->end = span->begin;
	}
	return solutions == 1;
}

gboolean torn_packet_recover(const struct ring_packet *packet, const struct packet_header *header,
			     const char *metadata, GByteArray *events)
{
	if (packet->whole + packet->uncommitted >= packet->size)
		return TRUE;

	g_autoptr(GHashTable) layouts = parse_layouts(metadata, header->stream_class);
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct span));
	const struct scan scan = {packet, header->end_time, layouts};
	gsize skipped = find_events(&scan, header->begin_time, spans);
	gboolean certain = drop_unfinished(spans, packet->size, packet->uncommitted - skipped);

	for (unsigned int i = 0; i < spans->len; i++) {
		const struct span *span = &g_array_index(spans, struct span, i);

		g_byte_array_append(events, packet->bytes + span->begin, span->end - span->begin);
	}
	return certain;
}
