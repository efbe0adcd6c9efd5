/* Finds the allocations and copies that repeat earlier ones, in memory of a fixed size. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_REPEATS_H
#define OFFTRACE_CHECKS_TRANSFERS_REPEATS_H

#include "analysis/checks/transfers/recent.h"
#include "analysis/checks/transfers/waste.h"

/* Start it as {.causes = ...}. A table each, so that a flood of hashes displaces nothing else. */
struct repeats {
	struct tally *causes;
	struct recent allocations, contents, exchanges;
	struct recent visits; /* The ranges that each clause has copied. */
	struct tally devices;
};

/* What has happened to a mapping's device copy. All zeros is a start. */
struct device_copy {
	uint64_t created, last_kernel; /* Times. The kernel is one that named it. */
	struct site_clause *last_sender;
};

struct hashed_copy {
	const struct device *device;
	struct site_clause *clause;
	struct device_copy *device_copy; /* NULL without a mapping. */
	enum direction direction;
	enum transfer_cause cause;
	uint64_t host, size;
	uint64_t block; /* The device address, where no mapping ties it to the host range; or 0. */
	uint64_t hash, time, nanoseconds;
};

void repeats_clear(struct repeats *repeats);

/* `clause` made it. */
void repeats_mapping_ends(struct repeats *repeats, const struct mapping *mapping,
			  struct site_clause *clause, uint64_t allocation_time);
void repeats_copy(struct repeats *repeats, const struct hashed_copy *copy);

/* A new block of omp_target_alloc's holds nothing that was sent to its address before. */
void repeats_block_begins(struct repeats *repeats, const struct operation *allocation);

/* The device has changed what was last sent, so to send the same again may be a reset. */
void device_copy_note_change(const struct device_copy *device_copy);

/* How many sightings had to make room for others. */
uint64_t repeats_forgotten(const struct repeats *repeats);

#endif
