#include "src/runtime/base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void (*_Atomic record_out_of_memory)(const char *message);

/* Not failure_abort: the caller may hold any lock, and nothing here may allocate. */
static COLD __attribute__((noreturn)) void abort_out_of_memory(void)
{
	static const char message[] = "the host has no memory left for the runtime's own records";

	if (record_out_of_memory)
		record_out_of_memory(message);
	fprintf(stderr, "omptarget fatal error: %s\n", message);
	abort();
}

static void *unless_null(void *block)
{
	if (unlikely(!block))
		abort_out_of_memory();
	return block;
}

void *must_allocate(size_t count, size_t size)
{
	return unless_null(calloc(count ? count : 1, size));
}

void *must_allocate_lines(size_t size)
{
	const size_t rounded = (size + CACHE_LINE - 1) & ~(size_t)(CACHE_LINE - 1);

	return memset(unless_null(aligned_alloc(CACHE_LINE, rounded)), 0, rounded);
}

void *must_resize(void *block, size_t count, size_t size)
{
	return unless_null(reallocarray(block, count, size));
}

char *must_copy_string(const char *string)
{
	return unless_null(strdup(string));
}

char *must_format(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	if (vasprintf(&string, format, arguments) < 0)
		abort_out_of_memory();
	va_end(arguments);
	return string;
}
