/* What the real runtime's callbacks tell, handed to the call in which they come. */
#ifndef OFFTRACE_RUNTIME_SHADOW_REAL_STEPS_H
#define OFFTRACE_RUNTIME_SHADOW_REAL_STEPS_H

#include "src/runtime/observers/tool.h"

void real_steps_take_operation(enum ompt_endpoint endpoint, const struct tool_operation *operation,
			       const void *caller);
void real_steps_take_launch(enum ompt_endpoint endpoint);

/*
 * The runtime takes a wrapper for its caller. This gives the program's code, as it would have seen.
 */
const void *real_steps_caller(const void *caller);

#endif
