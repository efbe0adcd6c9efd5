/* Tells whose access to a sealed block it was: a kernel's, the program's host code's or a
 * library's. */
#ifndef OFFTRACE_CHECK_TOUCHES_H
#define OFFTRACE_CHECK_TOUCHES_H

#include "src/check/memory/layer.h"

/* What a signal handler can note. Naming a place takes locks that it cannot. */
struct touch {
	struct event_bad_address event; /* The block, and the device of `launch`. */
	struct launch_site launch;	/* The kernel that the code may be part of. */
	const void *code;		/* As a return address. */
	bool is_by_libc;		/* `code` called the C library, which made the access. */
};

/* A binary with device images. Its host code knows that it offloads, as the executable's does. */
void touches_add_program_code(struct range code);

/* Whether it lies in such a binary, and so in no loaded image. Safe in a signal handler. */
bool touches_is_host_code(uintptr_t code);

/* Emits it if it is a fault. False for a library's, which may be a GPU-aware one. Without the lock.
 */
bool touch_report(const struct touch *touch);

#endif
