/*
 * --check-data=exact: what it does at each step of the layer, in place of the watches and the
 * sampling. Call these only if `is_exact`. doc/exact.md explains the means.
 */
#ifndef OFFTRACE_CHECK_EXACT_DEPTH_H
#define OFFTRACE_CHECK_EXACT_DEPTH_H

#include "src/check/exact/results.h"
#include "src/check/updates.h"

/* Sets `is_exact` if the launcher asked for it. Returns the listener for the preloaded library. */
const struct preload_listener *exact_start(const struct preload_listener *plain);

/* After the layer has taken in the event. */
void exact_observe(const struct event *event);

/* The rest are under the layers' lock. */
void exact_before_kernel(struct launch *launch);
void exact_after_kernel(struct launch *launch);

struct exact_copy {
	struct layer *layer;
	enum direction direction;
	struct range device;
	uintptr_t bytes;      /* On the host's side. */
	uint64_t mapping;     /* Whose two sides it makes equal, or 0, */
	struct range offsets; /* and where. */
	struct result *result;
};

void exact_before_copy(struct exact_copy *copy);
void exact_after_copy(struct exact_copy *copy);

/* Just before it is freed. */
void exact_end_mapping(struct mirror *mirror);

void exact_in_child(void);

#endif
