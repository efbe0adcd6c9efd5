/* One fix for several variables: `map(delete: a)` and `map(delete: b)` give `map(delete: a, b)`. */
#ifndef OFFTRACE_REPORT_SHARED_FIX_H
#define OFFTRACE_REPORT_SHARED_FIX_H

#include "analysis/report/finding.h"

/* Whether their fixes differ only in their variables, and only where a list may stand. */
bool fixes_agree(const struct finding *first, const struct finding *other);

/* For findings whose fixes agree with the first's. The caller frees it. NULL if they have none. */
char *shared_fix(const GPtrArray *findings);

#endif
