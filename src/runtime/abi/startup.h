/* The runtime's start, its state dumps, fork and exit. */
#ifndef OFFTRACE_RUNTIME_ABI_STARTUP_H
#define OFFTRACE_RUNTIME_ABI_STARTUP_H

#include "src/runtime/base/base.h"
#include "tracepoints/events.h"

extern atomic_bool process_has_started __attribute__((visibility("hidden")));

void process_start_slowly(void);

/* Every entry point calls this first. It may call the loader, and waits for no thread that does. */
static inline void process_start(void)
{
	if (unlikely(!load_acquire(&process_has_started)))
		process_start_slowly();
}

#endif
