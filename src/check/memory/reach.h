/*
 * The device memory that a kernel can get to: by its arguments and clauses, by the pointers in
 * those, and by the globals. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_REACH_H
#define OFFTRACE_CHECK_REACH_H

#include "src/check/memory/intent.h"
#include "src/check/memory/mirror.h"

/* By address, since another thread may free it while the kernel runs. */
struct reached {
	uintptr_t address;
	bool is_direct;	    /* The construct names it or passes it. */
	bool is_compared;   /* Its changes are looked for after this kernel. */
	struct range stale; /* The offsets of the stale bytes that concern this kernel, */
	bool is_watched;    /* and whether its reads of them are seen. */
};

struct reach {
	struct layer *layer;
	struct reached *list; /* Owned. The direct ones come first. */
	size_t count, capacity;
};

#define FOR_EACH_REACHED(each, reach) \
	for (struct reached *each = (reach)->list; each < (reach)->list + (reach)->count; each++)

struct reach reach_find(struct layer *layer, const struct offtrace_launch *launch,
			const struct named_items *items);

/* Each gives NULL if there is none. */
struct mirror *reached_mirror(const struct reach *reach, const struct reached *reached);
struct reached *reach_of_mirror(const struct reach *reach, const struct mirror *mirror);

struct launch {
	struct launch_site site;
	struct named_items items;
	struct reach reach;
	uint64_t task; /* That of a nowait construct, or 0. */
};

#endif
