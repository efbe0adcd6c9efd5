/* The way to the runtime. must_allocate, must_resize and the locks also lead through it. */
#ifndef OFFTRACE_CHECK_BASE_RUNTIME_CALLS_H
#define OFFTRACE_CHECK_BASE_RUNTIME_CALLS_H

#include "src/check/preload/preload.h"
#include "src/runtime/check_interface.h"

extern struct check_runtime runtime;

/* That of libofftrace-heap.so, or NULL if it is not preloaded. */
extern const struct preload *preload;

/* Under --check-data=exact: see exact_depth.h. */
extern bool is_exact;

/* Above 0 while this thread touches memory for the checks, not for the program. */
extern THREAD_LOCAL unsigned checks_depth;

/* The checks listen to every event, so none is ever switched off. */
#define EMIT(name, ...) \
	runtime.emit(&(struct event_##name){.header.type = EVENT_##name, __VA_ARGS__}.header)

#endif
