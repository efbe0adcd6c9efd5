/*
 * The unwinder is GCC's, linked statically and hidden. So no library has to be opened for it, and
 * the program's exceptions keep whichever unwinder they had.
 */
#include "src/runtime/base/unwind.h"

#include <unwind.h>

struct search {
	const void *first;
	struct walk *walk;
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data)
{
	const struct search *search = data;
	struct walk *walk = search->walk;
	int is_interrupted;
	const char *code = (const char *)_Unwind_GetIPInfo(context, &is_interrupted);
	/* A call pushes its return address just below the caller's stack pointer. */
	const void *const *slot = (const void *const *)_Unwind_GetCFA(context) - 1;
	const struct frame frame = {code + !!is_interrupted, is_interrupted ? NULL : slot};

	/* Nothing called the last frame, so that is _start or clone. */
	if (!code) {
		walk->count -= walk->count > 1;
		return _URC_END_OF_STACK;
	}
	if (walk->count || frame.code == search->first) {
		walk->frames[walk->count] = frame;
		walk->count++;
	}
	return walk->count < WALK_LIMIT ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwind_from(const void *first, struct walk *walk)
{
	walk->count = 0;
	_Unwind_Backtrace(take_frame, &(struct search){first, walk});
}
