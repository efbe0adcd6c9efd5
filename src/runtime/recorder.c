#include "src/runtime/recorder.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "src/runtime/emit.h"
#include "src/runtime/loaded_object.h"

static const struct provider *_Atomic provider;
static const char *exit_order_path;
static void *_Atomic exit_order;
static _Atomic uint64_t additions_outlasted;

void recorder_start(const struct provider_hooks *hooks)
{
	char *path = loaded_object_beside_runtime(PROVIDER_FILE);
	void *library = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
	const struct provider *found = library ? dlsym(library, "offtrace_provider") : NULL;

	free(path);
	if (!found) {
		dlerror();
		return;
	}
	exit_order_path = loaded_object_beside_runtime(EXIT_ORDER_FILE);
	additions_outlasted = loaded_object_additions();
	found->connect(hooks);
	emit_set_provider(found);
	provider = found;
}

/*
 * LTTng stops recording in its destructor. At exit the loader runs that before the destructors of
 * libraries that were opened later, and what they release would look leaked. But it saves for last
 * whatever the newest object depends on: so an empty module that needs the provider is kept newest.
 */
void recorder_outlast_libraries(void)
{
	if (!provider || additions_outlasted == loaded_object_additions())
		return;

	void *older = atomic_exchange(&exit_order, NULL);

	if (older)
		dlclose(older);
	exit_order = dlopen(exit_order_path, RTLD_LAZY);
	additions_outlasted = loaded_object_additions();
}

void recorder_at_fork(enum fork_stage stage)
{
	const struct provider *lttng = provider;

	if (!lttng)
		return;
	if (stage == FORK_PREPARE)
		lttng->before_fork();
	else if (stage == FORK_PARENT)
		lttng->after_fork_in_parent();
	else
		lttng->after_fork_in_child();
}
