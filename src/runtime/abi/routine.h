/* What the API routines share. */
#ifndef OFFTRACE_RUNTIME_ABI_ROUTINE_H
#define OFFTRACE_RUNTIME_ABI_ROUTINE_H

#include "src/runtime/abi/abi.h"

/* What the routines return on failure, as with LLVM. */
#define ROUTINE_FAILED (-1)

/* In the exported function itself. */
#define ROUTINE(name) ((struct construct){.kind = CONSTRUCT_##name, .origin = CALLER})

/* Reports a bad argument, and makes the routine fail. */
__attribute__((cold, format(printf, 2, 3))) void routine_refuse(struct construct *routine,
								const char *format, ...);

/* Whether the routine, once begun, is to work on the host's own memory. */
static inline bool routine_is_on_host(const struct construct *routine)
{
	return routine->outcome == OUTCOME_host_requested;
}

/* Ends it, and returns 0 or ROUTINE_FAILED. */
int routine_end(struct construct *routine);

#endif
