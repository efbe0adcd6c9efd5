#include "geometry.h"

#include <sys/param.h>

enum {
	DEFAULT_TEAMS = 3200,
	DEFAULT_THREADS = 128
};

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
	return dividend / divisor + (dividend % divisor != 0);
}

static uint32_t choose_threads(const struct device_limits *device,
			       const struct kernel_limits *kernel, uint32_t requested)
{
	uint32_t cap = limited(device->max_threads, kernel->max_threads);

	if (!requested)
		return limited(cap, MAX(DEFAULT_THREADS, kernel->min_threads));
	/* A generic kernel's main thread has a warp to itself. */
	if (kernel->mode == OFFTRACE_MODE_GENERIC)
		return limited(cap, (uint64_t)requested + device->warp_size);
	return limited(cap, requested);
}

/* Smaller teams spread a short loop over more of the GPU. */
static uint32_t shrink_threads(const struct device_limits *device, uint32_t threads,
			       uint64_t trip_count)
{
	uint64_t needed = divide_up(trip_count, DEFAULT_TEAMS);
	uint32_t power_of_two = 1;

	if (trip_count / DEFAULT_TEAMS < device->min_threads_for_low_trips)
		return MIN(threads, device->min_threads_for_low_trips);
	while (power_of_two < MIN(needed, threads))
		power_of_two *= 2;
	return MIN(threads, power_of_two);
}

static void plan_loop(const struct device_limits *device, const struct kernel_limits *kernel,
		      bool may_shrink, struct offtrace_launch *launch)
{
	uint64_t teams = launch->trip_count;

	if (kernel->mode == OFFTRACE_MODE_SPMD) {
		if (may_shrink)
			launch->threads[0] =
				shrink_threads(device, launch->threads[0], launch->trip_count);
		teams = divide_up(launch->trip_count, launch->threads[0]);
	}
	if (device->reuse_teams && !kernel->has_no_loop)
		teams = MIN(teams, DEFAULT_TEAMS);
	launch->teams[0] = limited(device->max_teams, teams);
}

static void plan_openmp(const struct device_limits *device, const struct kernel_limits *kernel,
			struct offtrace_launch *launch)
{
	bool may_shrink = !launch->threads[0];

	launch->threads[0] = choose_threads(device, kernel, launch->threads[0]);
	if (launch->teams[0])
		launch->teams[0] = limited(device->max_teams, launch->teams[0]);
	else if (launch->trip_count)
		plan_loop(device, kernel, may_shrink, launch);
	else
		launch->teams[0] = limited(device->max_teams, DEFAULT_TEAMS);
}

void geometry_plan(const struct device_limits *device, const struct kernel_limits *kernel,
		   struct offtrace_launch *launch)
{
	launch->mode = kernel->mode;
	if (kernel->mode != OFFTRACE_MODE_BARE)
		plan_openmp(device, kernel, launch);
	for (size_t i = 0; i < 3; i++) {
		launch->teams[i] = MAX(launch->teams[i], 1);
		launch->threads[i] = MAX(launch->threads[i], 1);
	}
}
