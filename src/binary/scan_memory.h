/* Memory for a scan. Half a result would pass for a clean one, so running out is fatal. */
#ifndef OFFTRACE_BINARY_SCAN_MEMORY_H
#define OFFTRACE_BINARY_SCAN_MEMORY_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void *scan_require(void *block)
{
	if (!block) {
		fputs("offtrace: there is no memory left for reading symbols\n", stderr);
		abort();
	}
	return block;
}

/* Zeroed, and with one element to spare. */
#define SCAN_ARRAY(type, count) ((type *)scan_require(calloc((count) + 1, sizeof(type))))
#define SCAN_STRING(string) ((char *)scan_require(strdup(string)))

/* Makes room for element `count` of an array that has only ever grown through this. */
static inline void *scan_grow(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : scan_require(reallocarray(array, 2 * count + 1, size));
}

#define SCAN_APPEND(array, count) \
	((array) = scan_grow(array, count, sizeof(*(array))), &(array)[(count)++])

#endif
