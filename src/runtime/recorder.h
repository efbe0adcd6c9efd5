/* The LTTng provider's place in the process. */
#ifndef OFFTRACE_RECORDER_H
#define OFFTRACE_RECORDER_H

#include "src/runtime/lock.h"
#include "tracepoints/provider.h"

/* Loads the provider. Where LTTng-UST is not installed, the program runs unrecorded. */
void recorder_start(const struct provider_hooks *hooks);

/* Makes the provider outlast, at exit, every library loaded so far. Calls the loader. */
void recorder_outlast_libraries(void);

void recorder_at_fork(enum fork_stage stage);

#endif
