/* Builds a Babeltrace graph from a trace to the library's sink, and runs it. */
#ifndef OFFTRACE_CLI_READ_BABELTRACE_H
#define OFFTRACE_CLI_READ_BABELTRACE_H

#include "analysis/decode/reader.h"
#include "src/trace/survey.h"

/*
 * Reads the folder, or if that was never opened the live session net://RELAY/host/HOST/SESSION.
 * Returns the report, which the caller frees, or NULL.
 */
struct report *babeltrace_read(struct reader *reader, const struct survey *folder, const char *url,
			       GError **error);

#endif
