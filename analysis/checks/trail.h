/* A thread's last few steps. A trail is plain data: all zeros is an empty one, and it may be
 * copied. */
#ifndef OFFTRACE_CHECKS_TRAIL_H
#define OFFTRACE_CHECKS_TRAIL_H

#include "analysis/model/analysis.h"

#define TRAIL_LENGTH 12

struct trail_step {
	uint64_t time;
	union any_event event;
};

struct trail {
	const struct thread *thread;
	uint64_t count; /* Of all steps so far. */
	struct trail_step steps[TRAIL_LENGTH];
};

/* Leaves out definitions and state dumps, which are not things that the thread did. */
void trail_add(struct trail *trail, const struct step *step);

/* The caller owns both tables. Call these at the end, when all names are known. */
struct table *trail_table(const struct trail *trail);
struct table *trails_side_by_side(const struct trail *first, const struct trail *second);

#endif
