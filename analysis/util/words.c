#include "analysis/util/words.h"

#include <inttypes.h>

const char *words_bytes(struct text *text, uint64_t bytes)
{
	text_add_bytes(text, bytes);
	return text->bytes;
}

const char *words_duration(struct text *text, uint64_t nanoseconds)
{
	text_add_duration(text, nanoseconds);
	return text->bytes;
}

const char *words_map_type(struct text *text, uint32_t type)
{
	text_add_map_type(text, type);
	return text->bytes;
}

const char *words_requires(struct text *text, uint32_t flags)
{
	text_add_requires(text, flags);
	return text->bytes;
}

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
