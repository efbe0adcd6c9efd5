/* What the program allocated with omp_target_alloc and its kin, by place. */
#ifndef OFFTRACE_BLOCKS_ALLOCATIONS_TABLE_H
#define OFFTRACE_BLOCKS_ALLOCATIONS_TABLE_H

#include "analysis/model/analysis.h"

void allocations_take(struct tally *allocations, const struct operation *operation);

/* Adds one process's rows, and clears the tally. */
void allocations_report(struct tally *allocations, struct report *report);
void allocations_conclude(struct report *report);

#endif
