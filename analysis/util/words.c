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
