/*
 * Finds a missing wait. The thread that starts a nowait construct is held until that has ended, so
 * that it cannot be too early to be seen. What the construct brought back is then tainted, up to
 * the first call of any thread that could have waited for it.
 */
#ifndef OFFTRACE_CHECK_RESULTS_H
#define OFFTRACE_CHECK_RESULTS_H

#include "src/check/memory/mirror.h"

/* This thread has made the target task, and is about to start it. `site` is the same for a line. */
void results_on_new_task(uint64_t task, uintptr_t site);

/* As in struct wait_listener. These take the lock themselves, as do the next two. */
void results_before_task(bool has_dependences, bool is_included);
void results_after_task(void);
void results_around_region(bool begins);

/* This thread's outermost construct begins or ends. */
void results_on_construct(bool has_ended);

/* The program frees these addresses. That is a fault if a construct may still need them. */
void results_on_release(struct range addresses);

/* The rest are under the layers' lock. */
struct result;

/* Before a copy of this thread's construct, at `site`. NULL unless its starter is held. */
struct result *result_begin(struct mirror *mirror, struct range offsets, bool is_fetched,
			    uint32_t site);
void result_end(struct result *result);

/* The program may use what has come back to these addresses. */
void results_allow(struct range addresses);

/* Allows all that the wait may have been for. */
void results_after_wait(bool is_for_dependences);

void results_forget_tasks(void);

#endif
