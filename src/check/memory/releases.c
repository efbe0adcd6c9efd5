#include "src/check/memory/releases.h"

static void emit_release(uint64_t mapping, enum heap_call call, struct call_stack stack)
{
	static const enum release_call calls[] = {[HEAP_FREE] = RELEASE_free,
						  [HEAP_REALLOC] = RELEASE_realloc,
						  [HEAP_MUNMAP] = RELEASE_munmap};

	for (int index = 1; index < stack.count; index++)
		EMIT(host_release_caller, .site = runtime.site_of_caller(stack.frames[index]));
	EMIT(host_release, .mapping = mapping, .call = calls[call],
	     .site = runtime.site_of_caller(stack.frames[0]));
}

void releases_on_release(struct heap_block block, enum heap_call call, const void *caller)
{
	uint64_t id;

	runtime.forget_labels(block.begin, block.begin + block.size);
	for (struct layer *layer = layers_first(); layer; layer = layer->next)
		while ((id = mirror_lose_host(layer, range_at(block.begin, block.size))))
			emit_release(id, call, call_stack_from(caller));
}

bool releases_follow_block(uintptr_t address)
{
	struct heap_block block;

	if (!preload || !preload->sees_heap() || !preload->find_block(address, &block))
		return false;
	preload->follow_block(address);
	return true;
}

void releases_check_new(uint64_t mapping, struct layer *layer, struct range host)
{
	struct call_stack stack;

	if (preload && preload->find_early_free(host.begin, &stack) &&
	    mirror_lose_host(layer, host))
		emit_release(mapping, HEAP_FREE, stack);
}
