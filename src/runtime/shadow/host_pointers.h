/* Whether the real runtime leaves the host's side of each attached pointer as it was. */
#ifndef OFFTRACE_RUNTIME_SHADOW_HOST_POINTERS_H
#define OFFTRACE_RUNTIME_SHADOW_HOST_POINTERS_H

#include "src/runtime/shadow/call_state.h"

/* Before the stage in which it may copy back. */
void host_pointers_remember(struct observed_call *call);
void host_pointers_check(struct observed_call *call);

#endif
