#include "src/cli/launch/environment.h"

#include <string.h>

#include "src/cli/layout.h"
#include "src/cli/message.h"

/* LLVM has no library of this name, so no RPATH can lead the loader to another. */
#define RUNTIME "libofftrace-runtime.so"
#define OBSERVER "libofftrace-observe.so"
#define HEAP_WATCH "libofftrace-heap.so"
#define NVTX_MODULE "nvtx-ranges.so"
#define WAIT_WATCH "libofftrace-exact.so"

/* For this long a starting program waits for the daemon, which many ranks may be keeping busy. */
#define REGISTER_TIMEOUT_MS "10000"

static void extend_list(const char *variable, const char *item, gboolean at_front)
{
	const char *old = g_getenv(variable) ?: "";
	g_autofree char *list =
		g_strconcat(at_front ? item : old, *old ? ":" : "", at_front ? old : item, NULL);

	g_setenv(variable, list, TRUE);
}

static gboolean preload(const char *name, GError **error)
{
	g_autofree char *path = layout_runtime_path(name);

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return fail_with(error, "'%s' is missing; install offtrace with 'make install'",
				 path);
	/* LD_PRELOAD splits at spaces, which LD_LIBRARY_PATH does not. */
	extend_list("LD_PRELOAD", strchr(path, ' ') ? name : path, FALSE);
	return TRUE;
}

static gboolean find_folder(char **folder, GError **error)
{
	*folder = layout_runtime_path(NULL);
	return !strpbrk(*folder, ":;") ||
	       fail_with(
		       error,
		       "the loader cannot search '%s'; move offtrace to a path without ':' or ';'",
		       *folder);
}

static void prepare_preloading(void)
{
	/* LTTng's list of the loaded libraries costs time, and nothing reads it. */
	g_setenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1", FALSE);
	/*
	 * A shared AddressSanitizer refuses to start after a preloaded library. Ours pass calls on.
	 */
	extend_list("ASAN_OPTIONS", "verify_asan_link_order=0", TRUE);
}

gboolean environment_use_runtime(gboolean check_data, GError **error)
{
	g_autofree char *folder = NULL;

	if (!find_folder(&folder, error))
		return FALSE;
	extend_list("LD_LIBRARY_PATH", folder, TRUE);
	prepare_preloading();
	if (check_data)
		g_setenv("OFFTRACE_CHECK_DATA", "1", TRUE);
	return preload(RUNTIME, error) && (!check_data || preload(HEAP_WATCH, error));
}

/* The folder must stay off the loader's path, since it has a libomptarget under each name. */
gboolean environment_use_observer(GError **error)
{
	g_autofree char *folder = NULL;

	if (!find_folder(&folder, error))
		return FALSE;
	if (strchr(folder, ' '))
		return fail_with(
			error,
			"--observe cannot preload from '%s'; move offtrace to a path without a blank",
			folder);
	prepare_preloading();
	return preload(OBSERVER, error);
}

gboolean environment_use_exact_depth(GError **error)
{
	return preload(WAIT_WATCH, error);
}

/* Under another `offtrace run`, the tool that is set is this one. */
static void take_nvtx_ranges(void)
{
	g_autofree char *path = layout_runtime_path(NVTX_MODULE);
	const char *users = g_getenv("NVTX_INJECTION64_PATH");

	if (users && !g_str_has_suffix(users, "/" NVTX_MODULE))
		g_setenv("OFFTRACE_NVTX_TOOL", users, TRUE);
	g_setenv("NVTX_INJECTION64_PATH", path, TRUE);
}

void environment_use_daemon(const char *home)
{
	if (!home) {
		g_setenv("OFFTRACE_LTTNG", "0", TRUE);
		return;
	}
	take_nvtx_ranges();
	g_unsetenv("OFFTRACE_LTTNG");
	g_unsetenv("LTTNG_UST_CLOCK_PLUGIN");
	g_setenv("OFFTRACE_CRASH_STACKS", "1", FALSE);
	g_setenv("LTTNG_HOME", home, TRUE);
	g_setenv("LTTNG_UST_ALLOW_BLOCKING", "1", TRUE);
	g_setenv("LTTNG_UST_REGISTER_TIMEOUT", REGISTER_TIMEOUT_MS, TRUE);
}
