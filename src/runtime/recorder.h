/* The LTTng provider's place in the process. */
#ifndef OFFTRACE_RECORDER_H
#define OFFTRACE_RECORDER_H

#include "src/runtime/registry.h"
#include "tracepoints/provider.h"

/* Loads the provider. Where LTTng-UST is not installed, the program runs unrecorded. */
void recorder_start(const struct provider_hooks *hooks);

/* Sees to it that this library's destructors are recorded at exit. */
void recorder_outlast(const struct library *library);

void recorder_at_fork(enum fork_stage stage);

#endif
