/* A loop over a GPtrArray, which may be NULL, may grow meanwhile, and holds no NULL. */
#ifndef OFFTRACE_UTIL_FOR_EACH_H
#define OFFTRACE_UTIL_FOR_EACH_H

#include <glib.h>

static inline void *element_or_null(const GPtrArray *array, unsigned index)
{
	return array && index < array->len ? array->pdata[index] : NULL;
}

/* FOR_EACH(const struct thread, thread, process->threads). The outer loop only holds the index. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `name`. */
#define FOR_EACH(type, name, array) \
	for (unsigned name##_index = 0, name##_once = 1; name##_once; name##_once = 0) \
		for (type * name; (name = element_or_null(array, name##_index)); name##_index++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
