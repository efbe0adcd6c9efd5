/* What each side of a mapping has changed since they last exchanged it. Under the layers' lock. */
#ifndef OFFTRACE_CHECK_CHANGES_H
#define OFFTRACE_CHECK_CHANGES_H

#include "src/check/memory/mirror.h"

/* A `to` of these offsets copied nothing. Marks their stale bytes, and returns the span of those.
 */
struct range changes_find_stale(struct mirror *mirror, struct range offsets);

/* The span of the stale bytes. Drops those at its start whose change the host has since undone. */
struct range changes_still_stale(struct mirror *mirror);

/* The device's memory is about to go. Emits the changes that go with it. */
void changes_report_unfetched(struct mirror *mirror);

/* The same, but only those that a `from` asked for, and only once. */
void changes_report_requested(struct mirror *mirror);

/* Takes a global's value in its image as exchanged. */
void changes_start_global(struct mirror *mirror);

#endif
