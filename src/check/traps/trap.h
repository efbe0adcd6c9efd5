/*
 * Catches a host-device kernel's accesses to chosen pages. A closed page faults. It can then be
 * opened for one instruction, during which other threads get through unseen.
 */
#ifndef OFFTRACE_CHECK_TRAP_H
#define OFFTRACE_CHECK_TRAP_H

#include "src/check/base/range.h"

struct access {
	struct range bytes;
	const char *code; /* The instruction. */
	bool reads, writes;
	bool masks;	 /* See struct instruction. */
	bool is_by_libc; /* Its string functions read ahead, and memcpy only moves bytes. */
};

enum trap_answer {
	TRAP_FOREIGN, /* The fault is the program's own. */
	TRAP_RETRY,   /* The page has been opened. */
	TRAP_STEP,    /* It has been opened for this one instruction. */
};

struct fault;

/* Both run in a signal handler. The first calls trap_describe only for an address that it knows. */
struct trap_handlers {
	enum trap_answer (*on_fault)(uintptr_t address, const struct fault *fault);
	void (*after_step)(struct range page);
};

/* Under the layers' lock, before each kernel. */
void trap_start(const struct trap_handlers *handlers);

struct access trap_describe(const struct fault *fault);

bool trap_close(struct range pages);
bool trap_open(struct range pages);

#endif
