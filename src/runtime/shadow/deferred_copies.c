#include "src/runtime/shadow/deferred_copies.h"

#include "src/runtime/registry/registry.h"

#define REMEMBERED 256

/* A ring, under the registry's lock. */
static struct request {
	uintptr_t destination;
	size_t size;
	const void *caller;
} requests[REMEMBERED];
static size_t request_count;

void deferred_copies_note(uintptr_t destination, size_t size, const void *caller)
{
	registry_lock();
	requests[request_count++ % REMEMBERED] = (struct request){destination, size, caller};
	registry_unlock();
}

const void *deferred_copies_caller(uintptr_t destination)
{
	const void *caller = NULL;

	registry_lock();
	for (size_t age = 1; !caller && age <= REMEMBERED; age++) {
		const struct request *request = &requests[(request_count - age) % REMEMBERED];

		if (destination - request->destination < request->size)
			caller = request->caller;
	}
	registry_unlock();
	return caller;
}
