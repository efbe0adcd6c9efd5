#include "src/runtime/recorder.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "src/runtime/emit.h"
#include "src/runtime/loaded_object.h"

#define SKIP_LIBRARY_LIST "LTTNG_UST_WITHOUT_BADDR_STATEDUMP"
#define SPARE_DESCRIPTORS 3
/* The last one under the usual limit. */
#define HIGH_DESCRIPTOR 1023

static const struct provider *_Atomic provider;

/*
 * Unless told not to, LTTng reads every loaded file as it starts, for events that offtrace does not
 * use. That takes longer than all the rest. Only a lone thread can safely change the environment.
 */
static void *open_without_library_list(const char *path)
{
	static char setting[] = SKIP_LIBRARY_LIST "=1";
	const bool is_ours =
		__libc_single_threaded && !getenv(SKIP_LIBRARY_LIST) && !putenv(setting);
	void *library = dlopen(path, RTLD_LAZY | RTLD_NODELETE);

	if (is_ours)
		unsetenv(SKIP_LIBRARY_LIST);
	return library;
}

/*
 * Once LTTng has started its threads, the kernel waits for milliseconds each time that it doubles
 * the table of descriptors. For a lone thread it does not, and the table never shrinks.
 */
static void grow_descriptor_table(int descriptor)
{
	const int high =
		__libc_single_threaded ? fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR) : -1;

	if (high >= 0)
		close(high);
}

/* Under a low limit, LTTng must do without descriptors rather than take the process's last. */
static void *open_provider(const char *path)
{
	int spare[SPARE_DESCRIPTORS];

	for (size_t i = 0; i < LENGTH(spare); i++)
		spare[i] = open("/", O_PATH | O_CLOEXEC);
	grow_descriptor_table(spare[0]);

	void *library = open_without_library_list(path);

	for (size_t i = 0; i < LENGTH(spare); i++) {
		if (spare[i] >= 0)
			close(spare[i]);
	}
	return library;
}

void recorder_start(const struct provider_hooks *hooks)
{
	char *path = loaded_object_beside_runtime(PROVIDER_FILE);
	void *library = open_provider(path);
	const struct provider *found = library ? dlsym(library, "offtrace_provider") : NULL;

	free(path);
	if (!found) {
		dlerror();
		return;
	}
	found->connect(hooks);
	emit_set_provider(found);
	provider = found;
}

/*
 * LTTng stops recording in its destructor. At exit the loader runs that before the destructors of
 * libraries that were opened later, and what they release would look leaked. But it saves for last
 * whatever the newest object depends on: so an empty module that needs the provider is opened now.
 */
static void open_newest_object(void)
{
	static atomic_flag is_open = ATOMIC_FLAG_INIT;

	if (!LISTENING(process_end) || atomic_flag_test_and_set(&is_open))
		return;

	char *path = loaded_object_beside_runtime(EXIT_ORDER_FILE);

	dlopen(path, RTLD_LAZY);
	free(path);
}

/* For each library, since a handler that is registered before main runs after the destructors. */
void recorder_outlast(const struct library *library)
{
	if (provider && !library->object.is_program)
		atexit(open_newest_object);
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
