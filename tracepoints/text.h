/* A line built in the caller's buffer. It never allocates, and cuts what does not fit. */
#ifndef OFFTRACE_TEXT_H
#define OFFTRACE_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

struct text {
	char *bytes; /* Always terminated. */
	size_t capacity;
	size_t length;
};

/* An empty text whose storage lasts to the end of the enclosing block. */
#define TEXT_ON_STACK(capacity) ((struct text){(char[capacity]){0}, (capacity), 0})

__attribute__((format(printf, 2, 3))) void text_add(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_add_list(struct text *text, const char *format,
							 va_list arguments);

/* Adds a string from outside, with the bytes that could steer a terminal written as \xNN. */
void text_add_escaped(struct text *text, const char *string);

/* "512 B", "4.0 kB". This and its like return the whole text, as the macros need. */
const char *text_add_bytes(struct text *text, uint64_t bytes);
#define BYTES_TEXT(bytes) text_add_bytes(&TEXT_ON_STACK(16), bytes)

/* "80 ns", "1.5 ms" */
const char *text_add_duration(struct text *text, uint64_t nanoseconds);
#define DURATION_TEXT(nanoseconds) text_add_duration(&TEXT_ON_STACK(24), nanoseconds)

#endif
