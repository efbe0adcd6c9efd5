/* The table of a job's ranks, and the imbalance among them. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_RANKS_H
#define OFFTRACE_CHECKS_TRANSFERS_RANKS_H

#include "analysis/checks/transfers/costs.h"

/* Does nothing for a process without a rank. */
void ranks_add_process(struct section *section, const struct process *process,
		       const struct costs *costs);
void ranks_finish(struct section *section);

#endif
