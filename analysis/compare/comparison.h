/* What differs between two runs, and whether that fails a gate: doc/diff.md. */
#ifndef OFFTRACE_COMPARE_COMPARISON_H
#define OFFTRACE_COMPARE_COMPARISON_H

#include "analysis/compare/run_profile.h"
#include "analysis/report/report.h"

/* What the JSON format prints. `tolerance` is in percent. The caller owns the result. */
json_t *profiles_compare(const struct profile *old, const struct profile *new, double tolerance);

void comparison_print(const json_t *comparison, const struct options *options);

/* "1,200", "8.0 MB" or "3.2 ms", by the measure's name. The caller frees it. */
char *measure_text(const char *measure, uint64_t value);

#endif
