/*
 * Keeps the driver alive until the program's exit handlers and destructors have run.
 *
 * cuInit registers the driver's shutdown with atexit. Called lazily, that comes after the
 * registration of every static destructor, so the driver would be gone before any of them could
 * fetch its data, and before the images' own destructors. Calling cuInit ahead of main instead
 * would cost every run a tenth of a second and break programs that fork. So the driver's one import
 * of __cxa_atexit is redirected here, and its handlers run, in their order, from this plugin's
 * destructor: still before the driver's own, if the driver was loaded later.
 *
 * A driver that the program links is finalised before this plugin. Its import of __cxa_finalize is
 * redirected too, so its handlers run just where they would after a cuInit ahead of main.
 *
 * A driver that has started, or whose imports cannot be found or written, shuts down early. Later
 * calls fail, and exit_hook_explain says why.
 */
#ifndef OFFTRACE_CUDA_SHUTDOWN_H
#define OFFTRACE_CUDA_SHUTDOWN_H

#include <stdbool.h>

struct import {
	void **slot; /* In the driver's offset table; NULL if it has none. */
	bool is_read_only;
};

struct exit_hook {
	struct import at_exit;
	struct import finalize;
	bool is_finalised_first; /* The driver was loaded before this plugin. */
};

/* Calls the dynamic loader. `library` is the driver's handle. */
struct exit_hook exit_hook_find(void *library);
/* Does not call the loader. */
void exit_hook_install(const struct exit_hook *hook, bool driver_has_started);
/* Why the driver has gone while the program still runs, and what to do about it. */
const char *exit_hook_explain(void);

#endif
