/* The CTF traces of one recording, while no daemon writes to them. */
#ifndef OFFTRACE_CLI_RECORD_TRACE_H
#define OFFTRACE_CLI_RECORD_TRACE_H

#include "src/cli/record/facts.h"

/* The paths of a channel's stream files below `folder`, or with NULL those of all channels. */
GPtrArray *trace_streams(const char *folder, const char *channel);

/* Removes the consumer's indexes, which describe only the packets that it wrote itself. */
void trace_drop_indexes(const char *folder);

/*
 * Removes the streams to which nothing was ever written. If the only process died as it started,
 * the metadata does not declare them, and Babeltrace would refuse the trace.
 */
void trace_drop_empty_streams(const char *folder);

/* Drops the latest packets until the folder holds at most `size`. Returns whether it had to. */
gboolean trace_cut_to_size(const char *folder, guint64 size);

/* A new object with the size of each file, by its path within `folder`. */
json_t *trace_list_files(const char *folder);

/* Sets `whole_since` and `lifecycle_whole` in the facts of a flight recorder. */
void trace_describe_window(const char *folder, json_t *facts);

#endif
