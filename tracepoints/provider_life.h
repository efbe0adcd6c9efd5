/* The provider's part in state dumps, fork and exit. */
#ifndef OFFTRACE_PROVIDER_LIFE_H
#define OFFTRACE_PROVIDER_LIFE_H

#include "tracepoints/provider.h"

void provider_connect(const struct provider_hooks *runtime);
void provider_before_fork(void);
void provider_after_fork_in_parent(void);
void provider_after_fork_in_child(void);

#endif
