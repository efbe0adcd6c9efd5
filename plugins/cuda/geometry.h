/* How many teams and threads a launch gets: the same as under LLVM 19's runtime. */
#ifndef OFFTRACE_CUDA_GEOMETRY_H
#define OFFTRACE_CUDA_GEOMETRY_H

#include "plugins/offtrace-plugin.h"

/* What the GPU allows, narrowed by the user's settings. */
struct device_limits {
	uint32_t max_teams;
	uint32_t max_threads;
	uint32_t warp_size;
	uint32_t min_threads_for_low_trips;
	bool reuse_teams; /* Whether a long loop is shared among the default number of teams. */
};

struct kernel_limits {
	enum offtrace_launch_mode mode;
	bool has_no_loop; /* It needs a thread for each iteration. */
	uint32_t min_threads;
	uint32_t max_threads;
};

/* Turns the requests in `launch` into its geometry, with no dimension left 0. */
void geometry_plan(const struct device_limits *device, const struct kernel_limits *kernel,
		   struct offtrace_launch *launch);

/* The smaller of the two, where a `limit` of 0 is none. */
static inline uint32_t limited(uint32_t value, uint64_t limit)
{
	return limit && limit < value ? (uint32_t)limit : value;
}

#endif
