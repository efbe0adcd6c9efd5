/* What one process spent on offloading. All zeros is a start. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_COSTS_H
#define OFFTRACE_CHECKS_TRANSFERS_COSTS_H

#include "analysis/model/analysis.h"
#include "analysis/util/tally.h"

#define SIZE_CLASSES 64

struct copy_costs {
	struct copy_key {
		const struct site *variable, *site;
		const struct device *device;
		uint64_t direction;
	} key;
	uint64_t count, bytes, nanoseconds, smallest, largest, estimates;
	uint64_t sizes[SIZE_CLASSES]; /* How many had from 2^n bytes to under twice that. */
};

struct kernel_costs {
	struct kernel_key {
		const struct entry *kernel;
		const struct site *site;
		const struct device *device;
	} key;
	uint64_t count, nanoseconds, shortest, longest, estimates;
	uint32_t teams, threads; /* The most. */
};

struct costs {
	/* Nanoseconds, summed over the threads. The first holds the others. */
	uint64_t in_constructs, in_kernels, in_copies, in_allocation, in_initialization;
	uint64_t launches, copied_bytes;
	bool has_estimates;
	struct tally copies, kernels;
};

void costs_add_operation(struct costs *costs, const struct operation *operation);
/* Puts the whole run's sums in place of what the events gave. */
void costs_take_sums(struct costs *costs, struct process *process);
void costs_clear(struct costs *costs);

/* What is left of the constructs' time: the runtime's own work, and its waits. */
uint64_t costs_in_runtime(const struct costs *costs);

#endif
