/* The stream files of one recording: one for each channel and CPU, in numbered parts. */
#ifndef OFFTRACE_TRACE_CHANNELS_H
#define OFFTRACE_TRACE_CHANNELS_H

#include "src/trace/side_file.h"

#define CHANNEL_NAME_LIFECYCLE "lifecycle"
#define CHANNEL_NAME_STEPS "steps"

struct part {
	char *path;
	char *stream;	/* The path without the part's number. */
	guint64 number; /* A file without one is part 0. */
	gboolean is_last;
};

/* The struct part of a channel below `folder`, or with NULL of all, by stream and number. */
GArray *channels_list_parts(const char *folder, const char *channel);

/* The file to which more packets of the stream would go. The caller frees it. */
char *channels_last_part(const char *stream);

/* The rest are for a folder to which no daemon writes. */

/* The bytes of all events, with their headers but without the packets'. */
guint64 channels_event_bytes(const char *folder);

/*
 * Caps each stream's count of discarded events, and keeps it from falling, as it does when LTTng
 * 2.13 finishes a packet later than the next.
 */
void channels_bound_discards(const char *folder, guint64 most);

/* Leaves only the metadata and the streams that hold something, each first part without a number.
 */
void channels_tidy(const char *folder);

/* A new object with the size of each file, by its path within `folder`. */
json_t *channels_list_files(const char *folder);

/* Sets `whole_since` and `lifecycle_whole` in the side file of a flight recorder. */
void channels_describe_window(const char *folder, json_t *side_file);

#endif
