/* What the wrappers of routines share. */
#ifndef OFFTRACE_RUNTIME_SHADOW_EXPORTS_WRAPPED_ROUTINE_H
#define OFFTRACE_RUNTIME_SHADOW_EXPORTS_WRAPPED_ROUTINE_H

#include "src/runtime/abi/routine.h"
#include "src/runtime/shadow/observed_call.h"
#include "src/runtime/shadow/real_runtime.h"

/*
 * Only code that was linked to a libomptarget asks for this version. So a program that tests
 * whether there is such a routine, by a weak symbol or by dlsym, does not find the wrapper.
 */
#define WRAPPER(type, name, ...) \
	__asm__(".symver " #name ", " #name "@VERS1.0"); \
	EXPORT type name(__VA_ARGS__)

#define CALL_OF(name) \
	{ \
		.construct = {.kind = CONSTRUCT_##name, .origin = CALLER } \
	}

static inline bool is_programs(const struct observed_call *call)
{
	return real_runtime_observes(call->construct.origin.caller);
}

static inline void begin(struct observed_call *call, int device)
{
	if (is_programs(call))
		call_begin(call, device, NULL, NULL);
}

static inline bool has_begun(const struct observed_call *call)
{
	return current_call == call;
}

/* Whatever the shadow thought of the arguments, the outcome is the real one. */
static inline void end(struct observed_call *call, bool has_failed)
{
	if (!has_begun(call))
		return;
	call->construct.outcome = call->construct.device ? OUTCOME_done : OUTCOME_host_requested;
	call_end(call, has_failed ? OUTCOME_failed : OUTCOME_done);
}

#endif
