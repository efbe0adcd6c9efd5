/* runtime-deviation: the shadow has found it, and this puts it into words. */
#ifndef OFFTRACE_CHECKS_OBSERVED_DEVIATION_FINDINGS_H
#define OFFTRACE_CHECKS_OBSERVED_DEVIATION_FINDINGS_H

#include "analysis/model/analysis.h"

/* What the runtime has done to one clause, which is one finding. */
struct deviant_clause {
	struct deviant_key {
		const struct site *site, *variable;
	} key;
	/* Of the kind that comes first in the enum: the others follow from it. */
	struct event_deviation first;
	uint32_t kinds;		      /* A bit for each. */
	const struct site *mapped_at; /* Or NULL. */
	const char *mapping_name;     /* The same. */
};

void deviant_clause_take(struct deviant_clause *clause, const struct step *step);
struct finding *deviant_clause_finding(const struct deviant_clause *clause,
				       const struct process *process);

#endif
