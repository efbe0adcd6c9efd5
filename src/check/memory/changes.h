/*
 * What each side of a lasting mapping has changed since they last exchanged it: finds the marks
 * `stale` and `unfetched` by comparing the sides with the snapshot. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_CHANGES_H
#define OFFTRACE_CHECK_CHANGES_H

#include "src/check/memory/mirror.h"

/* Where a look at the device found changes that the last one had not, and that the host lacks. */
struct fresh_changes {
	struct range span;
	/* Offsets of such bytes: near the middle, at random, and from `passed_on` on. */
	size_t middle, random, passed_on;
	size_t chunks;
};

/* Starts to follow a mapping that outlives its construct. */
void changes_follow(struct mirror *mirror);

/* The same for a global, whose value in its image counts as exchanged. */
void changes_follow_global(struct mirror *mirror);

static inline bool changes_are_followed(const struct mirror *mirror)
{
	return mirror && mirror->snapshot.chunks;
}

/* What it finds concerns the target tasks from the number `task` on, and all other launches. */
void changes_look_at_host(struct mirror *mirror, uint64_t task);
struct fresh_changes changes_look_at_device(struct mirror *mirror);

/* After a copy has given both sides these bytes. */
void changes_record_exchange(struct mirror *mirror, struct range offsets, const char *bytes);

/* Takes it off the layer's list if no stale byte is left. Returns their span. */
struct range changes_stale_span(struct mirror *mirror);

#endif
