/* Finds the allocations and copies that no kernel can have used. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_UNUSED_H
#define OFFTRACE_CHECKS_TRANSFERS_UNUSED_H

#include "analysis/checks/transfers/waste.h"
#include "analysis/model/analysis.h"

/* A mapping's copies that no kernel may have read yet. All zeros is a start. */
struct unread_copies {
	union {
		struct unread_copy *list;
		struct site_clause *fill_clause;
	};
	/*
	 * The copy that filled it needs no entry until another comes. `fill_delay` is 0 without
	 * one.
	 */
	uint32_t fill_delay, fill_nanoseconds;
};

/* Start it as {.causes = ...}. */
struct unused {
	struct tally *causes;
	struct tally devices;
	struct unread_copy *spare;
};

void unused_clear(struct unused *unused);

void unused_kernel_begins(struct unused *unused, const struct device *device);
void unused_kernel_ends(struct unused *unused, const struct operation *kernel);

/* The program got a device address, so code that the trace does not show may use what is mapped. */
void unused_address_escapes(struct unused *unused, const struct device *device, uint64_t time);

void unused_copy(struct unused *unused, const struct operation *copy, struct site_clause *clause,
		 struct unread_copies *copies);

/* `clause` made it; or is NULL, and then only its copies are judged. */
void unused_mapping_ends(struct unused *unused, const struct mapping *mapping,
			 struct site_clause *clause, uint64_t allocation_time,
			 struct unread_copies *copies);

#endif
