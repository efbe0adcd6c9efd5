/* Errors that are worded for the user: the cause, then the next step. */
#ifndef OFFTRACE_TRACE_FAILURE_H
#define OFFTRACE_TRACE_FAILURE_H

#include <glib.h>

/* Sets `error`, and returns FALSE. */
gboolean fail_with(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
