#include "analysis/profile/html/page_json.h"

#include <string.h>

#define LARGEST_NUMBER (((uint64_t)1 << 53) - 1)
#define LONGEST_TEXT 2000

json_t *page_number(uint64_t number)
{
	return json_integer((json_int_t)MIN(number, LARGEST_NUMBER));
}

json_t *page_text(const char *text)
{
	if (!text || strlen(text) <= LONGEST_TEXT)
		return json_text(text);

	g_autofree char *cut = g_strdup_printf("%.*s\u2026", LONGEST_TEXT, text);

	return json_text(cut);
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

bool page_append(json_t *array, json_t *value, size_t *room)
{
	g_autoptr(GString) rendered = render(value);
	const bool fits = rendered->len < *room;

	if (fits)
		json_array_append(array, value);
	*room = fits ? *room - rendered->len - 1 : 0;
	json_decref(value);
	return fits;
}

void page_write_json(const json_t *value, FILE *output)
{
	g_autoptr(GString) rendered = render(value);

	fputs(rendered->str, output);
}
