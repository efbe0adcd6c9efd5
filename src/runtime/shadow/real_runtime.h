/* The program's own runtime: its functions, and what the trace says of it. */
#ifndef OFFTRACE_RUNTIME_SHADOW_REAL_RUNTIME_H
#define OFFTRACE_RUNTIME_SHADOW_REAL_RUNTIME_H

#include "src/runtime/base/base.h"
#include "tracepoints/events.h"

struct real_function {
	const char *name;
	void *_Atomic address;
};

/* The function that a wrapper stands in for. They are listed in a section, to be found together. */
#define REAL(function) \
	({ \
		static struct real_function real \
			__attribute__((section("real_functions"), used)) = {.name = #function}; \
\
		(typeof(&(function)))(load_relaxed(&real.address) \
					      ?: real_runtime_look_up( \
							 &real, __builtin_return_address(0))); \
	})

/* The runtime's, or else whichever the caller would have reached. Calls the loader. */
void *real_runtime_look_up(struct real_function *function, const void *caller);

/*
 * Finds the runtime that the code at this address was linked to. Calls the loader, the first time.
 */
void real_runtime_find(const void *caller);

/* False before that, and for offtrace's own runtime, which records itself. */
extern atomic_bool real_runtime_is_observed __attribute__((visibility("hidden")));

/* Why its copies, allocations and launches cannot be heard; LIMIT_none while they can. */
extern _Atomic enum observed_limit real_runtime_silence __attribute__((visibility("hidden")));

bool real_runtime_records_itself(void);

bool real_runtime_holds(const void *code);
bool is_wrappers_code(const void *code);

/* False for a call that the runtime makes itself, as it builds one function from another. */
bool real_runtime_observes(const void *caller);

int real_runtime_count_devices(void);

/* Says once that this limit is met. */
void real_runtime_admit(enum observed_limit limit);
void real_runtime_dump(void);

#endif
