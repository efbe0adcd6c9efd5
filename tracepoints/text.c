#include "tracepoints/text.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

void text_add_list(struct text *text, const char *format, va_list arguments)
{
	const size_t room = text->capacity - text->length;
	const int wanted = vsnprintf(text->bytes + text->length, room, format, arguments);

	if (wanted > 0)
		text->length += (size_t)wanted < room ? (size_t)wanted : room - 1;
}

void text_add(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_add_list(text, format, arguments);
	va_end(arguments);
}

/* UTF-8 writes the C1 controls, of which U+009B opens an escape sequence, as C2 80 to C2 9F. */
static bool starts_c1_control(const unsigned char *bytes)
{
	return bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] <= 0x9f;
}

void text_add_escaped(struct text *text, const char *string)
{
	for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
		if (starts_c1_control(at)) {
			text_add(text, "\\x%02x\\x%02x", at[0], at[1]);
			at++;
		} else if (*at < ' ' || *at == 0x7f) {
			text_add(text, "\\x%02x", *at);
		} else if (text->length + 1 < text->capacity) {
			text->bytes[text->length++] = (char)*at;
			text->bytes[text->length] = '\0';
		}
	}
}

/* In integers, because the traced program's locale may have a decimal comma. */
static void add_scaled(struct text *text, uint64_t value, const char *const *units)
{
	if (value < 1000) {
		text_add(text, "%" PRIu64 " %s", value, *units);
		return;
	}
	for (units++; units[1] && value >= 999950; units++)
		value /= 1000;

	const uint64_t tenths = value / 100 + (value % 100 >= 50);

	text_add(text, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10, *units);
}

const char *text_add_bytes(struct text *text, uint64_t bytes)
{
	static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB", NULL};

	add_scaled(text, bytes, units);
	return text->bytes;
}

const char *text_add_duration(struct text *text, uint64_t nanoseconds)
{
	static const char *const units[] = {"ns", "us", "ms", "s", NULL};

	add_scaled(text, nanoseconds, units);
	return text->bytes;
}
