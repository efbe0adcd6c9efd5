/*
 * Catches a host-device kernel's accesses to chosen pages.
 *
 * A closed page faults. Where the processor has protection keys, one thread can then be let through
 * for one instruction while the page stays closed to all others, so that every access is seen.
 * Elsewhere a page can only be opened, and just its first touch is seen.
 */
#ifndef OFFTRACE_CHECK_TRAP_H
#define OFFTRACE_CHECK_TRAP_H

#include "src/check/base/range.h"

struct access {
	struct range bytes;
	bool reads, writes;
	bool masks;	 /* See struct instruction. */
	bool is_by_libc; /* Its string functions read ahead, and memcpy only moves bytes. */
};

enum trap_answer {
	TRAP_FOREIGN, /* The fault is the program's own. */
	TRAP_RETRY,   /* The page has been opened. */
	TRAP_STEP,    /* Let this one instruction through. Only if trap_can_step. */
};

/* It runs in a signal handler. It calls trap_describe only for an address that it knows. */
struct fault;
typedef enum trap_answer trap_handler(uintptr_t address, const struct fault *fault);

/* Also lets the handler read the faulting page. */
struct access trap_describe(const struct fault *fault);

/* Under the layers' lock, around each kernel. The signals are the program's while none runs. */
void trap_begin(trap_handler *handler);
void trap_end(void);

/*
 * Under the lock, around a copy. It may fault on a page that another thread's kernel has closed,
 * and get the signal only after that kernel has ended. So the signals go back only after the copy.
 */
void trap_hold(void);
void trap_release(void);

/* Between trap_begin and trap_end, before a page is closed. False if this thread blocks the
 * signals. */
bool trap_prepare_closing(void);

bool trap_can_step(void);
bool trap_close(struct range pages);
bool trap_open(struct range pages);

#endif
