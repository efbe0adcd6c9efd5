/*
 * What libofftrace-exact.so offers the checks. It is preloaded under --check-data=exact, and stands
 * before the calls by which a program starts tasks and waits for them.
 */
#ifndef OFFTRACE_CHECK_WAITS_H
#define OFFTRACE_CHECK_WAITS_H

#include <stdbool.h>

struct wait_listener {
	/* Around the call that hands a task to libomp. */
	void (*before_task)(bool has_dependences, bool is_included);
	void (*after_task)(void);
	/* After any call that may have waited for a task. */
	void (*after_wait)(bool is_for_dependences);
	/* Before a parallel region that lies in no other, and after the wait at its end. */
	void (*around_outermost_region)(bool begins);
};

__attribute__((visibility("default"))) void
offtrace_listen_to_waits(const struct wait_listener *listener);

#endif
