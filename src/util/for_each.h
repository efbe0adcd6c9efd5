/* Loops over GLib's containers. Each declares `name`, a pointer to `type`. */
#ifndef OFFTRACE_UTIL_FOR_EACH_H
#define OFFTRACE_UTIL_FOR_EACH_H

#include <glib.h>

static inline void *element_or_null(const GPtrArray *array, unsigned index)
{
	return array && index < array->len ? array->pdata[index] : NULL;
}

/* The outer loop only holds the cursor, so that `break` ends both. */
#define FOR_EACH_AT(cursor_type, first, step, type, name, element) \
	for (cursor_type name##_at = first, name##_once = (cursor_type)1; name##_once; \
	     name##_once = 0) \
		for (type * name; (name = (element)); step)

/* A GPtrArray, which may be NULL, may grow meanwhile, and holds no NULL. */
#define FOR_EACH(type, name, array) \
	FOR_EACH_AT(unsigned, 0, name##_at++, type, name, element_or_null(array, name##_at))

/* A GArray of `type`. */
#define FOR_EACH_ITEM(type, name, array) \
	FOR_EACH_AT(unsigned, 0, name##_at++, type, name, \
		    name##_at < (array)->len ? &g_array_index(array, type, name##_at) : NULL)

/* A GQueue, from which nothing is removed meanwhile. */
#define FOR_EACH_QUEUED(type, name, queue) \
	FOR_EACH_AT(__typeof__(GList *), (queue).head, name##_at = name##_at->next, type, name, \
		    name##_at ? name##_at->data : NULL)

#endif
