#ifndef OFFTRACE_FAILURE_H
#define OFFTRACE_FAILURE_H

#include <glib.h>
#include <stdbool.h>

/* Sets a GError to a message for the user: the cause, then the next step. Its value is false. */
#define FAIL(error, ...) \
	(g_set_error(error, g_quark_from_static_string("offtrace"), 0, __VA_ARGS__), false)

#endif
