/* One cause, one finding: doc/report.md describes the result. */
#ifndef OFFTRACE_REPORT_FOLD_H
#define OFFTRACE_REPORT_FOLD_H

#include "analysis/report/report.h"

/*
 * Makes one finding of those that share a cause and those that follow from them. It is as severe as
 * the worst of them. This comes last, once: suppressions and merging need the single findings.
 */
void report_fold(struct report *report);

#endif
