/* Strings for people, in the programs that may use GLib. The caller frees each. */
#ifndef OFFTRACE_UTIL_PRINTING_H
#define OFFTRACE_UTIL_PRINTING_H

#include <glib.h>

#include "tracepoints/text.h"

/* In a function like printf: its parameter `format`, filled in with the arguments after it. */
#define FORMAT_ARGUMENTS(format) \
	({ \
		va_list arguments_; \
		va_start(arguments_, format); \
		char *text_ = g_strdup_vprintf(format, arguments_); \
		va_end(arguments_); \
		text_; \
	})

/* Valid UTF-8, in which a name from outside can neither break the line nor steer a terminal. */
static inline char *escape_for_terminal(const char *raw)
{
	g_autofree char *valid = g_utf8_make_valid(raw, -1);
	const size_t capacity = strlen("\\xNN") * strlen(valid) + 2;
	struct text text = {g_malloc0(capacity), capacity, 0};

	text_add_escaped(&text, valid);
	return text.bytes;
}

#endif
