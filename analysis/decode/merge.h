/*
 * The messages of a sink's ports, in the order of their times. Babeltrace's own muxer looks at
 * every stream for every message, and gives up on all when one is damaged; this keeps a heap, and
 * goes on with the others.
 */
#ifndef OFFTRACE_DECODE_MERGE_H
#define OFFTRACE_DECODE_MERGE_H

#include <babeltrace2/babeltrace.h>
#include <glib.h>

struct merge;

struct merge *merge_new(void);
void merge_free(struct merge *merge);

/* Takes the reference. */
void merge_add(struct merge *merge, bt_message_iterator *iterator);

enum merge_status {
	MERGE_MESSAGE,
	MERGE_AGAIN,  /* A live source has nothing yet. */
	MERGE_BROKEN, /* One port has failed and is dropped; the thread's error says why. */
	MERGE_END,
};

/* The message lasts until the next call. Its time is in nanoseconds since the epoch. */
enum merge_status merge_next(struct merge *merge, const bt_message **message, uint64_t *time);

/* 0 for a time before the epoch, or one that overflows. */
uint64_t clock_snapshot_time(const bt_clock_snapshot *snapshot);

#endif
