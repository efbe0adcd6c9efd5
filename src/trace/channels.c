#include "src/trace/channels.h"

#include <stdio.h>
#include <string.h>

#include "src/trace/files.h"
#include "src/trace/metadata.h"
#include "src/util/for_each.h"
#include "src/util/numbers.h"

#define ANY_CHANNEL CHANNEL_NAME_LIFECYCLE "|" CHANNEL_NAME_STEPS

static void part_clear(void *data)
{
	struct part *part = data;

	g_free(part->path);
	g_free(part->stream);
}

static int compare_parts(const void *a, const void *b)
{
	const struct part *first = a, *second = b;

	return strcmp(first->stream, second->stream) ?: COMPARE(first->number, second->number);
}

static void add_part(GArray *parts, const GRegex *pattern, const char *path)
{
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(pattern, path, 0, &match))
		return;

	g_autofree char *number = g_match_info_fetch(match, 2);
	const struct part part = {g_strdup(path), g_match_info_fetch(match, 1),
				  g_ascii_strtoull(number ?: "0", NULL, 10), TRUE};

	g_array_append_val(parts, part);
}

GArray *channels_list_parts(const char *folder, const char *channel)
{
	g_autofree char *text =
		g_strdup_printf("^(.*/(?:%s)_\\d+)(?:_(\\d+))?$", channel ?: ANY_CHANNEL);
	g_autoptr(GRegex) pattern = g_regex_new(text, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
	g_autoptr(GPtrArray) paths = files_below(folder);
	GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));

	g_array_set_clear_func(parts, part_clear);
	FOR_EACH(const char, file, paths)
		add_part(parts, pattern, file);
	g_array_sort(parts, compare_parts);
	for (guint i = 1; i < parts->len; i++) {
		struct part *part = &g_array_index(parts, struct part, i);

		part[-1].is_last = !g_str_equal(part[-1].stream, part->stream);
	}
	return parts;
}

char *channels_last_part(const char *stream)
{
	g_autofree char *folder = g_path_get_dirname(stream);
	g_autoptr(GArray) parts = channels_list_parts(folder, NULL);

	FOR_EACH_ITEM(const struct part, part, parts)
		if (part->is_last && g_str_equal(part->stream, stream))
			return g_strdup(part->path);
	return g_strdup(stream);
}

static guint64 event_bytes(const struct stream *stream)
{
	guint64 bytes = 0;

	for (guint i = 0; i < stream->headers->len; i++)
		bytes += stream_header(stream, i)->content_size / CHAR_BIT -
			 sizeof(struct packet_header);
	return bytes;
}

guint64 channels_event_bytes(const char *folder)
{
	g_autoptr(GArray) parts = channels_list_parts(folder, NULL);
	guint64 bytes = 0;

	FOR_EACH_ITEM(const struct part, part, parts) {
		auto_stream stream = stream_read(part->path);

		bytes += event_bytes(&stream);
	}
	return bytes;
}

void channels_bound_discards(const char *folder, guint64 most)
{
	g_autoptr(GArray) parts = channels_list_parts(folder, NULL);
	guint64 so_far = 0;

	FOR_EACH_ITEM(const struct part, part, parts) {
		so_far = stream_bound_discards(part->path, so_far, most);
		so_far = part->is_last ? 0 : so_far;
	}
}

static gboolean says_nothing(const char *path)
{
	auto_stream stream = stream_read(path);
	const guint packets = stream.headers->len;
	const struct packet_header *last = packets ? stream_header(&stream, packets - 1) : NULL;

	return !last ||
	       (!event_bytes(&stream) && !last->discarded && last->sequence == packets - 1);
}

/* The consumer's indexes describe only the packets that it wrote itself. */
static void remove_leftovers(const char *folder)
{
	g_autoptr(GPtrArray) paths = files_below(folder);

	FOR_EACH(const char, file, paths) {
		g_autofree char *index = g_path_get_dirname(file);

		if (g_str_has_suffix(file, ".idx"))
			files_remove(index);
		else if (g_str_has_suffix(file, "/" EARLY_METADATA_NAME))
			files_remove(file);
	}
}

/* If the only process died as it started, the metadata does not declare the empty streams. */
void channels_tidy(const char *folder)
{
	g_autoptr(GArray) parts = channels_list_parts(folder, NULL);

	remove_leftovers(folder);
	FOR_EACH_ITEM(const struct part, part, parts) {
		if (part->is_last && says_nothing(part->path))
			files_remove(part->path);
		else if (!part->number)
			(void)rename(part->path, part->stream);
	}
}

json_t *channels_list_files(const char *folder)
{
	g_autoptr(GPtrArray) paths = files_below(folder);
	json_t *sizes = json_object();

	FOR_EACH(const char, path, paths)
		json_object_set_new(sizes, path + strlen(folder) + 1,
				    json_integer((json_int_t)files_size(path)));
	return sizes;
}

/* The time from which no stream lacks a packet; 0 if none does. A flight recorder has no parts. */
static guint64 whole_since(const char *folder, const char *channel)
{
	g_autoptr(GArray) parts = channels_list_parts(folder, channel);
	guint64 since = 0;

	FOR_EACH_ITEM(const struct part, part, parts) {
		auto_stream stream = stream_read(part->path);
		guint64 expected = 0;

		for (guint n = 0; n < stream.headers->len; n++) {
			const struct packet_header *header = stream_header(&stream, n);

			if (header->sequence != expected)
				since = MAX(since, header->begin_time);
			expected = header->sequence + 1;
		}
	}
	return since;
}

void channels_describe_window(const char *folder, json_t *side_file)
{
	const guint64 since = whole_since(folder, NULL);

	if (!since)
		return;
	json_object_set_new(side_file, "whole_since", json_integer((json_int_t)since));
	json_object_set_new(side_file, "lifecycle_whole",
			    json_boolean(!whole_since(folder, CHANNEL_NAME_LIFECYCLE)));
}
