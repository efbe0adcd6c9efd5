#include "src/lttng/torn.h"

#include <stdlib.h>
#include <string.h>

#include "src/util/for_each.h"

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
	gboolean has_string;
	gboolean is_dropped;
};

struct scan {
	const struct torn_packet *torn;
	GHashTable *layouts; /* By event id. */
	gsize end;
	gboolean doubts_strings; /* A string without its end may have run into the next event. */
	GArray *spans;
	gsize skipped;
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

	if (size <= sizeof(value) && span->end + size <= scan->end)
		memcpy(&value, scan->torn->packet.bytes + span->end, size);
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

	if (!layout || span->time < time || span->time > scan->torn->latest)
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
	return span->end <= scan->end && span->thread && span->thread <= LARGEST_THREAD_ID;
}

static gboolean is_followed_well(const struct scan *scan, const struct span *span)
{
	struct span next;

	return span->end == scan->end || read_event(scan, span->end, span->time, &next);
}

/* Old bytes in a hole can look like an event. A real one has a known thread, or another after it.
 */
static gboolean is_believable(const struct scan *scan, const struct span *span, GHashTable *threads)
{
	if (span->end <= scan->torn->packet.whole)
		return TRUE;
	if (span->has_string && scan->doubts_strings)
		return is_followed_well(scan, span);
	return g_hash_table_contains(threads, GUINT_TO_POINTER(span->thread)) ||
	       is_followed_well(scan, span);
}

/* Lists what looks like an event, and counts the bytes between those. */
static void find_events(struct scan *scan)
{
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
	guint64 time = scan->torn->earliest;
	struct span span;

	g_array_set_size(scan->spans, 0);
	scan->skipped = 0;
	for (gsize at = sizeof(struct packet_header); at < scan->end;) {
		if (!read_event(scan, at, time, &span) || !is_believable(scan, &span, threads)) {
			at++;
			scan->skipped++;
			continue;
		}
		g_array_append_val(scan->spans, span);
		g_hash_table_add(threads, GUINT_TO_POINTER(span.thread));
		at = span.end;
		time = span.time;
	}
}

static gboolean is_dead(const struct scan *scan, guint32 thread)
{
	FOR_EACH_ITEM(const guint32, dead, scan->torn->dead)
		if (*dead == thread)
			return TRUE;
	return FALSE;
}

static gsize first_hole(const struct scan *scan)
{
	return MAX(scan->torn->packet.whole, sizeof(struct packet_header));
}

static void add_suspect(const struct scan *scan, GPtrArray *suspects, struct span *span)
{
	if (span->begin >= first_hole(scan) && !g_ptr_array_find(suspects, span, NULL))
		g_ptr_array_add(suspects, span);
}

/* A thread with only one event in the packet may be old bytes that were taken for an id. */
static GHashTable *find_regulars(const struct scan *scan)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GHashTable *regulars = g_hash_table_new(NULL, NULL);

	FOR_EACH_ITEM(const struct span, span, scan->spans) {
		void *thread = GUINT_TO_POINTER(span->thread);

		if (!g_hash_table_add(seen, thread))
			g_hash_table_add(regulars, thread);
	}
	return regulars;
}

/*
 * An event that looks whole may still be half written, but only if it is its thread's last. If
 * little more than its header was written, it shows an older event's thread instead, and most
 * likely comes right after the last that its own thread finished.
 */
static GPtrArray *find_suspects(const struct scan *scan, gboolean only_the_likely)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) regulars = find_regulars(scan);
	GPtrArray *suspects = g_ptr_array_new();

	for (guint i = scan->spans->len; i--;) {
		struct span *span = &g_array_index(scan->spans, struct span, i);
		const gboolean is_last = g_hash_table_add(seen, GUINT_TO_POINTER(span->thread));
		const gboolean is_at_hole = span->begin == first_hole(scan);
		const gboolean goes_on = i && span[-1].thread == span->thread;

		if (only_the_likely ? (is_at_hole && !goes_on) ||
					      !g_hash_table_contains(regulars,
								     GUINT_TO_POINTER(span->thread))
				    : is_at_hole || is_last)
			add_suspect(scan, suspects, span);
		if (!is_last || !is_dead(scan, span->thread))
			continue;
		add_suspect(scan, suspects, span);
		if (i + 1 < scan->spans->len && span[1].begin == span->end)
			add_suspect(scan, suspects, &span[1]);
	}
	return suspects;
}

/* The ways in which some of the suspects make up the missing bytes. Each is a bit of a choice. */
struct solutions {
	guint count;
	guint32 chosen; /* In any of them. */
};

static struct solutions solve(const GPtrArray *suspects, gsize missing, guint32 required)
{
	const guint32 choices = suspects->len <= MOST_SUSPECTS ? 1U << suspects->len : 0;
	struct solutions solutions = {0};

	for (guint32 choice = 0; choice < choices; choice++) {
		gsize size = 0;

		for (guint i = 0; i < suspects->len; i++) {
			const struct span *span = suspects->pdata[i];

			size += choice >> i & 1 ? span->end - span->begin : 0;
		}
		if (size == missing && (choice & required) == required) {
			solutions.chosen |= choice;
			solutions.count++;
		}
	}
	return solutions;
}

/* LTTng's count of whole bytes stops at the first hole, or at one that has since been filled. */
static int suspect_at_first_hole(const struct scan *scan, const GPtrArray *suspects)
{
	for (guint i = 0; i < MIN(suspects->len, MOST_SUSPECTS); i++)
		if (((const struct span *)suspects->pdata[i])->begin == first_hole(scan))
			return (int)i;
	return -1;
}

/* Drops the suspects that can make up the uncommitted bytes. Returns in how many ways they can. */
static guint drop_unfinished(const struct scan *scan, gboolean only_the_likely, gsize uncommitted)
{
	g_autoptr(GPtrArray) suspects = find_suspects(scan, only_the_likely);
	const gsize missing = uncommitted - scan->skipped;
	const int first = suspect_at_first_hole(scan, suspects);
	struct solutions solutions = solve(suspects, missing, first < 0 ? 0 : 1U << first);

	if (!solutions.count && first >= 0 &&
	    !is_dead(scan, ((const struct span *)suspects->pdata[first])->thread))
		solutions = solve(suspects, missing, 0);
	for (guint i = 0; solutions.count && i < suspects->len; i++)
		((struct span *)suspects->pdata[i])->is_dropped = (solutions.chosen >> i & 1) != 0;
	return solutions.count;
}

/* A writer that died as it began the packet has left the header uncommitted too. */
static guint explain_scan(const struct scan *scan, gboolean only_the_likely)
{
	const struct ring_packet *packet = &scan->torn->packet;
	guint ways = drop_unfinished(scan, only_the_likely, packet->uncommitted);

	if (!ways && packet->whole < sizeof(struct packet_header))
		ways = drop_unfinished(scan, only_the_likely,
				       packet->uncommitted - sizeof(struct packet_header));
	return ways;
}

/*
 * Tries the readings of the packet, the likeliest first, until the counts fit. One that died as it
 * closed the packet has left its size stale, and the few bytes of padding uncommitted.
 */
static guint explain(struct scan *scan)
{
	const struct ring_packet *packet = &scan->torn->packet;
	const gsize ends[] = {packet->size, packet->capacity};
	guint ways = 0;

	for (guint reading = 0; reading < 8 && !ways; reading++) {
		if (reading & 2 && !packet->is_closed)
			continue;
		scan->doubts_strings = !(reading & 1);
		scan->end = ends[reading >> 1 & 1];
		find_events(scan);
		ways = explain_scan(scan, !(reading & 4));
	}
	return ways;
}

static void drop_all_suspects(struct scan *scan)
{
	scan->doubts_strings = TRUE;
	scan->end = scan->torn->packet.size;
	find_events(scan);

	g_autoptr(GPtrArray) suspects = find_suspects(scan, FALSE);

	FOR_EACH(struct span, suspect, suspects)
		suspect->is_dropped = TRUE;
}

/* Returns whether the events that are left are certainly the finished ones. */
static gboolean judge_events(struct scan *scan)
{
	const struct ring_packet *packet = &scan->torn->packet;
	const gsize reserved = packet->is_closed ? packet->capacity : packet->size;

	if (!packet->uncommitted || packet->whole + packet->uncommitted >= reserved) {
		scan->end = packet->whole;
		find_events(scan);
		return TRUE;
	}

	const guint ways = explain(scan);

	if (!ways)
		drop_all_suspects(scan);
	return ways == 1;
}

struct recovery torn_packet_recover(const struct torn_packet *torn, GByteArray *events)
{
	g_autoptr(GHashTable) layouts = parse_layouts(torn->metadata, torn->stream_class);
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct span));
	struct scan scan = {.torn = torn, .layouts = layouts, .spans = spans};
	struct recovery recovery = {.is_certain = judge_events(&scan)};
	const guint8 *bytes = torn->packet.bytes;

	g_byte_array_append(events, bytes + sizeof(struct packet_header),
			    first_hole(&scan) - sizeof(struct packet_header));
	FOR_EACH_ITEM(const struct span, span, spans) {
		if (span->is_dropped)
			continue;
		if (span->begin >= first_hole(&scan))
			g_byte_array_append(events, bytes + span->begin, span->end - span->begin);
		recovery.last_time = span->time;
	}
	return recovery;
}
