#include "src/runtime/shadow/closed_globals.h"

#include <stdlib.h>

#include "src/runtime/registry/registry.h"
#include "src/runtime/shadow/real_runtime.h"

int omp_target_is_present(const void *host, int device);

struct closed_global {
	const struct entry *entry;
	int32_t device;
	struct closed_global *next;
};

/* Changed under the registry's lock. The second only grows, and is read without it. */
static struct closed_global *unasked;
static struct closed_global *_Atomic kept;

static void note_globals(const struct library *library, int32_t device)
{
	for (size_t i = 0; i < library->entry_count; i++) {
		const struct entry *entry = &library->entries[i];

		if (entry->kind != ENTRY_global || closed_global_is_kept(device, entry->host))
			continue;

		struct closed_global *global = must_allocate(1, sizeof(*global));

		*global = (struct closed_global){entry, device, unasked};
		unasked = global;
	}
}

void closed_globals_note(const void *descriptor)
{
	registry_lock();
	for (const struct library *each = registry_libraries(); each; each = each->next) {
		if (each->descriptor != descriptor || each->object.is_program)
			continue;
		for (int32_t device = 0; device < MAX_DEVICES; device++) {
			if (each->modules[device])
				note_globals(each, device);
		}
	}
	registry_unlock();
}

/*
 * The runtime ends with its last library. And a question makes it load the images that are pending,
 * sooner than the program would have.
 */
static bool may_ask(int32_t device)
{
	size_t live = 0, loaded = 0;

	registry_lock();
	for (const struct library *each = registry_libraries(); each; each = each->next) {
		live += each->state == LIBRARY_LIVE;
		loaded += each->state == LIBRARY_LIVE && each->modules[device];
	}
	registry_unlock();
	return live && loaded == live;
}

void closed_globals_ask(void)
{
	registry_lock();

	struct closed_global *next = unasked;

	unasked = NULL;
	registry_unlock();
	for (struct closed_global *global; (global = next);) {
		next = global->next;
		if (may_ask(global->device) &&
		    REAL(omp_target_is_present)((const void *)global->entry->host,
						global->device)) {
			registry_lock();
			global->next = kept;
			kept = global;
			registry_unlock();
		} else {
			free(global);
		}
	}
}

bool closed_global_is_kept(int32_t device, uintptr_t host)
{
	for (const struct closed_global *global = kept; global; global = global->next) {
		if (global->device == device && host - global->entry->host < global->entry->size)
			return true;
	}
	return false;
}
