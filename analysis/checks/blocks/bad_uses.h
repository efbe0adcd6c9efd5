/* The findings about a device address that was used wrongly. */
#ifndef OFFTRACE_CHECKS_BAD_USES_H
#define OFFTRACE_CHECKS_BAD_USES_H

#include "analysis/model/analysis.h"

/* Counts a bad_address event in its process's tally. */
void bad_uses_take(struct tally *uses, const struct step *step);

void bad_uses_report(const struct tally *uses, struct process *process, struct report *report);

#endif
