/* The tables of the `transfers` section. Each process adds its rows, which merge into the job's. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_COST_TABLES_H
#define OFFTRACE_CHECKS_TRANSFERS_COST_TABLES_H

#include "analysis/checks/transfers/costs.h"

void cost_tables_add_process(struct section *section, const struct costs *costs);

/* Works out shares and rates, ranks the rows, and folds the small ones away. */
void cost_tables_finish(struct section *section);

/* part / whole * unit, or 0 where `whole` is. */
uint64_t ratio_in(uint64_t part, uint64_t whole, uint64_t unit);

#define SHARE_UNIT 1000000

#endif
