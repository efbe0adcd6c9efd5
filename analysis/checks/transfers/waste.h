/* Wasted copies and allocations: counted by cause as they happen, and put into words at the end. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_WASTE_H
#define OFFTRACE_CHECKS_TRANSFERS_WASTE_H

#include "analysis/model/analysis.h"
#include "analysis/util/tally.h"

/* The forms of the five findings. Each has words and a cure of its own. */
enum waste_form {
	WASTE_REPEATED_ALLOCATION,
	WASTE_UNUSED_ALLOCATION,
	WASTE_OVERWRITTEN,
	WASTE_NEVER_READ,
	WASTE_SENT_AGAIN,
	WASTE_FETCHED_AGAIN,
	WASTE_CAME_BACK,
	WASTE_SENT_BACK,
};

/* One copy or allocation that the program could do without. */
struct waste {
	enum waste_form form;
	const struct site *variable;
	const struct site *site;  /* Its construct. */
	const struct site *other; /* The one that made it needless; or NULL. */
	uint64_t bytes, nanoseconds;
	const struct site *freed_at; /* Of a repeated allocation. */
};

/* What a saving is small against. */
struct waste_scale {
	uint64_t copied_bytes, allocated_bytes, nanoseconds;
};

void waste_count(struct tally *causes, const struct waste *waste);
void waste_report(const struct tally *causes, const struct waste_scale *scale,
		  struct report *report);

static inline bool is_under_one_percent(uint64_t part, uint64_t whole)
{
	return part < whole / 100 || !part;
}

#endif
