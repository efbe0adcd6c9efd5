/* The words of a finding that stands for several. */
#ifndef OFFTRACE_REPORT_FOLDED_FINDING_H
#define OFFTRACE_REPORT_FOLDED_FINDING_H

#include "analysis/report/finding.h"

/* Takes the findings, but not their array. One that needs no other words is returned as it is. */
struct finding *folded_finding_new(const GPtrArray *parts);

/* Takes the effect, and adds it to the finding's story. */
void folded_finding_add_effect(struct finding *finding, struct finding *effect);

#endif
