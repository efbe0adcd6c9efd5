#include "src/check/memory/releases.h"

#include <execinfo.h>

static void emit_release(uint64_t mapping, enum heap_call call, void *const *frames, int count)
{
	static const enum release_call calls[] = {[HEAP_FREE] = RELEASE_free,
						  [HEAP_REALLOC] = RELEASE_realloc,
						  [HEAP_MUNMAP] = RELEASE_munmap};

	for (int index = 1; index < count; index++)
		EMIT(host_release_caller, .site = runtime.site_of_caller(frames[index]));
	EMIT(host_release, .mapping = mapping, .call = calls[call],
	     .site = runtime.site_of_caller(frames[0]));
}

static void emit_release_from(uint64_t mapping, enum heap_call call, const void *caller)
{
	void *frames[FRAME_LIMIT + 1];
	const int count = backtrace(frames, FRAME_LIMIT);
	int first = 0;

	while (first < count && frames[first] != caller)
		first++;
	frames[first] = (void *)caller;
	emit_release(mapping, call, frames + first, count - first);
}

void releases_on_release(struct heap_block block, enum heap_call call, const void *caller)
{
	uint64_t id;

	for (struct layer *layer = layers_first(); layer; layer = layer->next)
		while ((id = mirror_lose_host(layer, range_at(block.begin, block.size))))
			emit_release_from(id, call, caller);
}

void releases_check_new(uint64_t mapping, struct layer *layer, struct range host)
{
	struct call_stack stack;

	if (preload && preload->find_early_free(host.begin, &stack) && stack.count &&
	    mirror_lose_host(layer, host))
		emit_release(mapping, HEAP_FREE, stack.frames, stack.count);
}
