/* Wasted copies and allocations: counted by cause as they happen, and put into words at the end. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_WASTE_H
#define OFFTRACE_CHECKS_TRANSFERS_WASTE_H

#include "analysis/checks/transfers/clauses.h"

/* One copy or allocation that the program could do without. */
struct waste {
	enum waste_form form;
	struct site_clause *clause;
	const struct site_clause *other; /* The one that made it needless; or NULL. */
	uint64_t bytes, nanoseconds;
	const struct site *released_at; /* Or NULL. */
};

/* What a saving is small against. */
struct waste_scale {
	uint64_t copied_bytes, allocated_bytes, nanoseconds;
};

void waste_count(struct tally *causes, const struct waste *waste);

/* The most sites that a finding names in one role. */
#define MOST_SITES 16

/* An object of the causes' drafts. */
json_t *waste_draft(struct tally *causes);

/* From "causes" and "directives". Only a trace that holds every execution gives advice. */
void waste_report(const json_t *draft, const struct waste_scale *scale, bool is_whole,
		  struct report *report);

static inline bool is_under_one_percent(uint64_t part, uint64_t whole)
{
	return part < whole / 100 || !part;
}

#endif
