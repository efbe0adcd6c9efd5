/* Finds who called: the site of a place together with the calling thread's stack. */
#ifndef OFFTRACE_RUNTIME_BASE_STACKS_H
#define OFFTRACE_RUNTIME_BASE_STACKS_H

#include "src/runtime/base/site.h"

struct thread;

/* `origin.caller` is on this thread's stack; where it is not, the site has no callers. */
const struct site *stack_site(struct thread *thread, struct origin origin);

#endif
