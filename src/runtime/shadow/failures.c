#include "src/runtime/shadow/failures.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdlib.h>

#include "src/runtime/base/failure_report.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/mapping_table.h"
#include "src/runtime/shadow/real_runtime.h"

struct guard {
	jmp_buf exit;
	struct event_error *failure;
	struct guard *outer;
};

static THREAD_LOCAL struct guard *innermost;

bool failures_guard(void (*step)(void *argument), void *argument, struct event_error *failure)
{
	struct guard guard;

	guard.failure = failure;
	guard.outer = innermost;
	if (_setjmp(guard.exit))
		return false;
	innermost = &guard;
	step(argument);
	innermost = guard.outer;
	return true;
}

void failures_escape(const struct event_error *error)
{
	struct guard *guard = innermost;

	if (!guard)
		return;
	if (!guard->failure->message) {
		*guard->failure = *error;
		guard->failure->message = must_copy_string(error->message);
	}
	innermost = guard->outer;
	thread_self()->is_in_image = false;
	_longjmp(guard->exit, 1);
}

void failures_record_survived(struct event_error *failure)
{
	if (likely(!failure->message))
		return;
	failure->fatal = false;
	if (LISTENING(error))
		emit(&failure->header);
	free((void *)failure->message);
	failure->message = NULL;
}

/* Does not return if the item is one for which any runtime must stop. */
static void fail_if_at_fault(struct observed_call *call, struct item *item)
{
	struct construct *construct = &call->construct;
	struct mapping *mapping =
		table_find(construct->thread, construct->device, item->begin, item->size);
	const bool is_partial =
		mapping && !item_lies_within(item, mapping) && !(item->type & MAP_IMPLICIT);

	if (!mapping && (item->type & MAP_PRESENT))
		item_miss(construct, item);
	else if (is_partial && (item->type & MAP_PRESENT))
		item_miss_partly(construct, item, mapping);
	else if (is_partial && call->stage == STAGE_ENTER)
		item_fail_overlap(construct, item, mapping);
	else if (mapping)
		lock_release(&mapping->lock);
}

/* The shadow has not come as far as the real runtime, so the fault may lie in any item to come. */
static __attribute__((noreturn)) void explain_abort(struct observed_call *call)
{
	const struct construct *construct = &call->construct;

	if (call->failure.message)
		failure_abort(call->failure, "%s", call->failure.message);
	for (size_t i = call->entered; call->stage < STAGE_ROUTINE && i < construct->item_count;
	     i++) {
		if (!(construct->items[i].type & (MAP_NOT_MAPPED | MAP_STRIDED)))
			fail_if_at_fault(call, &construct->items[i]);
	}
	failure_abort(FAILURE(ERROR_driver, .entry = construct->kernel ? construct->kernel->id : 0),
		      "its own message, in the program's output, says why");
}

static void (*next_abort)(void);

/* By the time of an abort, the heap may be too damaged for a lookup. */
__attribute__((constructor)) static void find_abort(void)
{
	next_abort = dlsym(RTLD_NEXT, "abort");
}

/* The runtime announces a fatal error in no other way. */
EXPORT void abort(void)
{
	if (current_call && real_runtime_holds(__builtin_return_address(0)))
		explain_abort(current_call);
	if (!next_abort)
		find_abort();
	next_abort();
	__builtin_trap();
}
