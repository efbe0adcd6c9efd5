/* Finds the allocations and copies that no kernel can have used. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_UNUSED_H
#define OFFTRACE_CHECKS_TRANSFERS_UNUSED_H

#include "analysis/checks/transfers/waste.h"
#include "analysis/model/analysis.h"

struct unread_copy;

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

/* `*unread` is the mapping's list, which starts as NULL and which unused_mapping_ends takes. */
void unused_copy(struct unused *unused, const struct operation *copy, struct site_clause *clause,
		 struct unread_copy **unread);

/* `clause` made it; or is NULL, and then only its copies are judged. */
void unused_mapping_ends(struct unused *unused, const struct mapping *mapping,
			 struct site_clause *clause, uint64_t allocation_time,
			 struct unread_copy **unread);

#endif
