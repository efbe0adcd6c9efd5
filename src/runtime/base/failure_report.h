/*
 * Failures: each is one error event and one line on stderr. An ERROR_shut_down that is not fatal
 * has no line, since it is the ordinary exit of a program that starts or resets CUDA itself.
 */
#ifndef OFFTRACE_RUNTIME_BASE_FAILURE_REPORT_H
#define OFFTRACE_RUNTIME_BASE_FAILURE_REPORT_H

#include "src/runtime/base/site.h"
#include "tracepoints/events.h"

/*
 * FAILURE(ERROR_overlap, .size = 8) makes the event for the two functions below. They add the
 * device and the site of the thread's construct, if it is in one, and the message.
 */
#define FAILURE(error_kind, ...) ((struct event_error){.kind = (error_kind), __VA_ARGS__})

__attribute__((cold, format(printf, 2, 3))) void failure_report(struct event_error fields,
								const char *format, ...);

/* Also records the live mappings, then aborts. The caller holds no lock but the loader's. */
__attribute__((cold, noreturn, format(printf, 2, 3))) void failure_abort(struct event_error fields,
									 const char *format, ...);

struct construct;

/* What a failure needs from the layers above. They are set before the first construct. */
struct failure_hooks {
	const struct site *(*locate)(struct construct *construct, int32_t *device);
	void (*dump_state)(enum state_cause cause);
};

void failure_set_hooks(const struct failure_hooks *new_hooks);

#endif
