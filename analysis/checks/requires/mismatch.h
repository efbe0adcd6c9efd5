/* requires-mismatch. */
#ifndef OFFTRACE_CHECKS_REQUIRES_MISMATCH_H
#define OFFTRACE_CHECKS_REQUIRES_MISMATCH_H

#include "analysis/checks/requires/declarations.h"

/* `conflict` is the message with which the runtime ended the process for it, or NULL. */
void mismatch_report(const struct process *process, const GArray *declarations,
		     const char *conflict, struct report *report);

#endif
