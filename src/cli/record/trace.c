#include "src/cli/record/trace.h"

#include <string.h>

#include "src/cli/record/files.h"
#include "src/cli/record/session.h"
#include "src/cli/record/stream.h"

#define ANY_CHANNEL "(" CHANNEL_LIFECYCLE "|" CHANNEL_STEPS ")"

GPtrArray *trace_streams(const char *folder, const char *channel)
{
	g_autofree char *pattern = g_strdup_printf("/%s_[0-9]+$", channel ?: ANY_CHANNEL);
	g_autoptr(GRegex) stream = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	GPtrArray *paths = files_below(folder);

	for (unsigned int i = paths->len; i--;)
		if (!g_regex_match(stream, paths->pdata[i], 0, NULL))
			g_ptr_array_remove_index(paths, i);
	return paths;
}

void trace_drop_indexes(const char *folder)
{
	g_autoptr(GPtrArray) paths = files_below(folder);

	for (unsigned int i = 0; i < paths->len; i++) {
		g_autofree char *index = g_path_get_dirname(paths->pdata[i]);

		if (g_str_has_suffix(paths->pdata[i], ".idx"))
			files_remove(index);
	}
}

static gboolean stream_is_empty(const char *path)
{
	g_autoptr(GArray) headers = stream_read_headers(path);

	for (unsigned int i = 0; i < headers->len; i++) {
		const struct packet_header *header =
			&g_array_index(headers, struct packet_header, i);

		if (header->content_size > sizeof(*header) * CHAR_BIT || header->discarded ||
		    header->sequence != i)
			return FALSE;
	}
	return TRUE;
}

void trace_drop_empty_streams(const char *folder)
{
	g_autoptr(GPtrArray) paths = trace_streams(folder, NULL);

	for (unsigned int i = 0; i < paths->len; i++)
		if (stream_is_empty(paths->pdata[i]))
			files_remove(paths->pdata[i]);
}

/* Returns the size of the packet that it dropped from the lists of headers; 0 if all are empty. */
static guint64 drop_latest_packet(const GPtrArray *lists)
{
	const struct packet_header *latest = NULL;
	GArray *owner = NULL;

	for (unsigned int i = 0; i < lists->len; i++) {
		GArray *headers = lists->pdata[i];
		const struct packet_header *last =
			headers->len
				? &g_array_index(headers, struct packet_header, headers->len - 1)
				: NULL;

		if (last && (!latest || last->begin_time > latest->begin_time)) {
			latest = last;
			owner = headers;
		}
	}

	guint64 size = latest ? latest->packet_size / CHAR_BIT : 0;

	if (owner)
		g_array_set_size(owner, owner->len - 1);
	return size;
}

gboolean trace_cut_to_size(const char *folder, guint64 size)
{
	guint64 total = files_size(folder);

	if (total <= size)
		return FALSE;

	g_autoptr(GPtrArray) paths = trace_streams(folder, NULL);
	g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (unsigned int i = 0; i < paths->len; i++)
		g_ptr_array_add(lists, stream_read_headers(paths->pdata[i]));
	for (guint64 dropped = 1; dropped && total > size; total -= dropped)
		dropped = drop_latest_packet(lists);
	for (unsigned int i = 0; i < paths->len; i++) {
		const GArray *headers = lists->pdata[i];

		stream_keep(paths->pdata[i], headers, headers->len);
	}
	return TRUE;
}

json_t *trace_list_files(const char *folder)
{
	g_autoptr(GPtrArray) paths = files_below(folder);
	json_t *sizes = json_object();

	for (unsigned int i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];

		json_object_set_new(sizes, path + strlen(folder) + 1,
				    json_integer((json_int_t)files_size(path)));
	}
	return sizes;
}

/* The time from which no stream lacks a packet; 0 if none does. */
static guint64 whole_since(const char *folder, const char *channel)
{
	g_autoptr(GPtrArray) paths = trace_streams(folder, channel);
	guint64 since = 0;

	for (unsigned int i = 0; i < paths->len; i++) {
		g_autoptr(GArray) headers = stream_read_headers(paths->pdata[i]);
		guint64 expected = 0;

		for (unsigned int n = 0; n < headers->len; n++) {
			const struct packet_header *header =
				&g_array_index(headers, struct packet_header, n);

			if (header->sequence != expected)
				since = MAX(since, header->begin_time);
			expected = header->sequence + 1;
		}
	}
	return since;
}

void trace_describe_window(const char *folder, json_t *facts)
{
	guint64 since = whole_since(folder, NULL);

	if (!since)
		return;
	json_object_set_new(facts, "whole_since", json_integer((json_int_t)since));
	json_object_set_new(facts, "lifecycle_whole",
			    json_boolean(!whole_since(folder, CHANNEL_LIFECYCLE)));
}
