#include "analysis/util/words.h"

#include <inttypes.h>

const char *words_count(struct text *text, uint64_t count, const char *noun)
{
	uint64_t unit = 1;

	while (count / unit >= 1000)
		unit *= 1000;
	text_add(text, "%" PRIu64, count / unit);
	for (unit /= 1000; unit; unit /= 1000)
		text_add(text, ",%03" PRIu64, count / unit % 1000);
	if (noun)
		text_add(text, " %s%s", noun, count == 1 ? "" : "s");
	return text->bytes;
}

char *words_list(const char *const *names, size_t count, size_t most)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; i < MIN(count, most); i++) {
		if (i)
			g_string_append(list, i + 1 < count ? ", " : " and ");
		g_string_append(list, names[i]);
	}
	if (count > most)
		g_string_append_printf(list, " and %s more", COUNT_TEXT(count - most, NULL));
	return g_string_free(list, false);
}
