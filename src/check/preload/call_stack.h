/* The program's calls that led into the checks. Both the module and the preloaded library use it.
 */
#ifndef OFFTRACE_CHECK_PRELOAD_CALL_STACK_H
#define OFFTRACE_CHECK_PRELOAD_CALL_STACK_H

#include <execinfo.h>
#include <string.h>

/* A container's destructor is half a dozen calls away from the user's line. */
#define FRAME_LIMIT 24

/* Return addresses, innermost first. */
struct call_stack {
	void *frames[FRAME_LIMIT];
	int count;
};

/* This thread's stack from `caller` outwards; that alone, if the unwinder does not come to it. */
static inline struct call_stack call_stack_from(const void *caller)
{
	struct call_stack stack;
	const int count = backtrace(stack.frames, FRAME_LIMIT);
	int skipped = 0;

	while (skipped < count && stack.frames[skipped] != caller)
		skipped++;
	if (skipped == count)
		return (struct call_stack){{(void *)caller}, 1};
	/* The last of a whole stack is _start or clone. */
	stack.count = count - skipped - (count < FRAME_LIMIT && count - skipped > 1);
	memmove(stack.frames, stack.frames + skipped, stack.count * sizeof(*stack.frames));
	return stack;
}

#endif
