/* Walks the calling thread's stack. It neither allocates nor calls the loader. */
#ifndef OFFTRACE_RUNTIME_BASE_UNWIND_H
#define OFFTRACE_RUNTIME_BASE_UNWIND_H

#include "src/runtime/base/base.h"

#define WALK_LIMIT 96

struct frame {
	const void *code;	 /* A return address, or just inside an interrupted instruction. */
	const void *const *slot; /* Where the stack holds that; NULL for an interrupted one. */
};

/* Innermost first. The count is always up to date, in case a damaged stack ends the walk. */
struct walk {
	volatile size_t count;
	struct frame frames[WALK_LIMIT];
};

/* From the frame whose `code` is `first`; empty if there is none. The entry point is left out. */
void unwind_from(const void *first, struct walk *walk);

#endif
