#include "analysis/output/page_json.h"

#include <string.h>

#include "src/trace/side_file.h"

#define LARGEST_NUMBER (((uint64_t)1 << 53) - 1)
#define LONGEST_TEXT 2000
#define LONGEST_ARRAY 4096

json_t *page_number(uint64_t number)
{
	return json_integer((json_int_t)MIN(number, LARGEST_NUMBER));
}

json_t *page_text(const char *text)
{
	if (!text || strlen(text) <= LONGEST_TEXT)
		return side_text(text);

	g_autofree char *cut = g_strdup_printf("%.*s\u2026", LONGEST_TEXT, text);

	return side_text(cut);
}

static int append_escaped(const char *bytes, size_t size, void *string)
{
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] == '<')
			g_string_append(string, "\\u003c");
		else
			g_string_append_c(string, bytes[i]);
	}
	return 0;
}

static GString *render(const json_t *value)
{
	GString *string = g_string_new(NULL);

	json_dump_callback(value, append_escaped, string, JSON_COMPACT | JSON_ENSURE_ASCII);
	return string;
}

static size_t rendered_size(const json_t *value)
{
	g_autoptr(GString) rendered = render(value);

	return rendered->len;
}

bool page_append(json_t *array, json_t *value, size_t *room)
{
	const size_t size = rendered_size(value);
	const bool fits = size < *room;

	if (fits)
		json_array_append(array, value);
	*room = fits ? *room - size - 1 : 0;
	json_decref(value);
	return fits;
}

static void cut_array(json_t *array, size_t limit, const char *key, json_t *totals)
{
	g_autofree char *total_key = g_strconcat(key, "_total", NULL);

	if (json_array_size(array) <= limit || g_str_equal(key, "columns"))
		return;
	json_object_set_new(totals, total_key, page_number(json_array_size(array)));
	while (json_array_size(array) > limit)
		json_array_remove(array, json_array_size(array) - 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
static void cut_arrays(json_t *value, size_t limit)
{
	json_auto_t *totals = json_object();
	const char *key;
	json_t *member;

	json_object_foreach(value, key, member)
	{
		cut_array(member, limit, key, totals);
		cut_arrays(member, limit);
	}
	json_object_update_missing(value, totals);
	for (size_t i = 0; i < json_array_size(value); i++)
		cut_arrays(json_array_get(value, i), limit);
}

void page_trim(json_t *object, size_t room)
{
	for (size_t limit = LONGEST_ARRAY; limit && rendered_size(object) > room; limit /= 2)
		cut_arrays(object, limit);
}

void page_write_json(const json_t *value, FILE *output)
{
	g_autoptr(GString) rendered = render(value);

	fputs(rendered->str, output);
}
