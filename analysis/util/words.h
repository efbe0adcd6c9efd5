/* Numbers in words, for use as arguments: each result lasts to the end of the enclosing block. */
#ifndef OFFTRACE_WORDS_H
#define OFFTRACE_WORDS_H

#include <glib.h>

#include "tracepoints/event_text.h"

#define BYTES_TEXT(bytes) words_bytes(&TEXT_ON_STACK(16), bytes)
#define DURATION_TEXT(nanoseconds) words_duration(&TEXT_ON_STACK(24), nanoseconds)
#define MAP_TYPE_TEXT(type) words_map_type(&TEXT_ON_STACK(64), type)
#define REQUIRES_TEXT(flags) words_requires(&TEXT_ON_STACK(96), flags)
/* "1 kernel", "1,200 kernels" */
#define COUNT_TEXT(count, noun) words_count(&TEXT_ON_STACK(80), count, noun)

/* In a function like printf: a new string from its parameter `format` and the arguments after it.
 */
#define FORMAT_ARGUMENTS(format) \
	({ \
		va_list arguments_; \
		va_start(arguments_, format); \
		char *text_ = g_strdup_vprintf(format, arguments_); \
		va_end(arguments_); \
		text_; \
	})

const char *words_bytes(struct text *text, uint64_t bytes);
const char *words_duration(struct text *text, uint64_t nanoseconds);
const char *words_map_type(struct text *text, uint32_t type);
const char *words_requires(struct text *text, uint32_t flags);
/* Without a noun, only the number. */
const char *words_count(struct text *text, uint64_t count, const char *noun);

#endif
