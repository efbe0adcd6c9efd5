/*
 * A report that is not concluded yet, as bytes: one host's share of a job's. The form is private to
 * one build of offtrace, and its reader trusts it.
 */
#ifndef OFFTRACE_STORED_REPORT_H
#define OFFTRACE_STORED_REPORT_H

#include "analysis/report/report.h"

GByteArray *report_store(const struct report *report);

/* Adds a stored report, as if the analyses had gone on to that host's processes. */
void report_add_stored(struct report *report, const void *bytes, size_t size);

#endif
