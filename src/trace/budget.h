/*
 * Keeps one host's trace within a size, by removing parts from the middle of its streams. What
 * stays is the beginning, with the names, and the end, with the leaks and the post-mortem.
 */
#ifndef OFFTRACE_TRACE_BUDGET_H
#define OFFTRACE_TRACE_BUDGET_H

#include "src/trace/files.h"

#define BUDGET_DEFAULT ((guint64)0)
#define BUDGET_NONE G_MAXUINT64

/* Less than this holds the metadata and little else. */
#define SMALLEST_BUDGET (256 * KIB)

struct budget {
	guint64 asked;		 /* Bytes, BUDGET_DEFAULT or BUDGET_NONE. */
	guint64 size;		 /* Of the trace, at the last look. */
	guint64 limit;		 /* What was asked, or less for want of room. */
	guint64 removed;	 /* Bytes. */
	unsigned int hosts;	 /* That share the disk, */
	struct timespec counted; /* by the folder as it was then. */
	gboolean is_short_of_room;
	gboolean has_hidden_gap; /* A stream has lost its first or last part, and cannot show it. */
};

/* Sets the limit, from what is free by now on the folder's file system. */
void budget_measure_room(struct budget *budget, const char *folder);

/* The size at which LTTng should begin a stream's next part; 0 for no parts. */
guint64 budget_part_size(const struct budget *budget, unsigned int cpus);

/* Brings the recording in `folder` within the limit, but for the parts that are being written. */
void budget_trim(struct budget *budget, const char *folder);

/* The same once nothing is written any more, sparing no part. */
void budget_trim_finally(struct budget *budget, const char *folder);

#endif
