/* Finds the allocations and copies that repeat earlier ones, in memory of a fixed size. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_REPEATS_H
#define OFFTRACE_CHECKS_TRANSFERS_REPEATS_H

#include "analysis/checks/transfers/recent.h"
#include "analysis/checks/transfers/waste.h"
#include "analysis/model/analysis.h"

/* Start it as {.causes = ...}. A table each, so that a flood of hashes displaces nothing else. */
struct repeats {
	struct tally *causes;
	struct recent allocations, contents, exchanges;
};

struct hashed_copy {
	const struct device *device;
	const struct site *site, *variable;
	enum direction direction;
	uint64_t host, size;
	uint64_t
		block; /* The device address, where no mapping ties it to the host range; else 0. */
	uint64_t hash, nanoseconds;
};

void repeats_clear(struct repeats *repeats);
void repeats_mapping_ends(struct repeats *repeats, const struct mapping *mapping,
			  uint64_t allocation_time);
void repeats_copy(struct repeats *repeats, const struct hashed_copy *copy);

/* How many sightings had to make room for others. */
uint64_t repeats_forgotten(const struct repeats *repeats);

#endif
