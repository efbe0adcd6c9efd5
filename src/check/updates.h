/*
 * Finds the missing update: compares each side of the lasting mappings around a kernel, and has the
 * other side watched for a read of what it lacks. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_UPDATES_H
#define OFFTRACE_CHECK_UPDATES_H

#include "src/check/memory/reach.h"

/* In this order before the kernel. The second closes pages, so nothing may read them after it. */
void updates_compare_before(struct launch *launch);
void updates_watch(struct launch *launch);

/* After it. This ends all its watches. */
void updates_conclude(struct launch *launch);

/* For a mapping that has just been made or entered, and that outlives its construct. */
void updates_follow(struct mirror *mirror);

/* A routine has copied to these device addresses from elsewhere than their host's side. */
void updates_after_routine(const struct layer *layer, struct range addresses);

/* What it finds concerns the tasks that are made from now on, and all other launches. */
void updates_look_at_host(struct mirror *mirror);

/* The item's `to` copied nothing. */
void updates_note_skipped_to(struct mirror *mirror, const struct named_item *item);

/* The listener of the preloaded library. It takes the lock itself. */
void updates_on_new_task(uint64_t task, uintptr_t site);

#endif
