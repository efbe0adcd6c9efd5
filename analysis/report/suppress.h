/* A file of `id:pattern` lines that take findings out of a report: doc/report.md. */
#ifndef OFFTRACE_SUPPRESS_H
#define OFFTRACE_SUPPRESS_H

#include "analysis/report/report.h"

/*
 * Returns the rules, for g_ptr_array_unref; or NULL and an error that names the line. `ids` are the
 * findings that a rule may name, up to a NULL.
 */
GPtrArray *suppressions_load(const char *path, const char *const *ids, GError **error);

/* Call it after the last report_add_finding. */
void suppressions_apply(const GPtrArray *rules, struct report *report);

#endif
