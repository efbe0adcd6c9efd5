#include "src/check/preload/allocator.h"
#include "src/check/preload/heap_index.h"
#include "src/check/preload/interpose.h"
#include "src/check/preload/signal_calls.h"
#include "src/check/preload/tasks.h"

static void listen(const struct preload_listener *new_listener)
{
	listener = new_listener;
}

const struct preload offtrace_preload = {
	.listen = listen,
	.sees_heap = allocator_is_seen,
	.find_block = heap_index_find,
	.follow_block = heap_index_follow,
	.current_task = task_current,
	.is_awaited = task_is_awaited,
	.find_early_free = task_find_early_free,
	.sigaction = plain_sigaction,
};
