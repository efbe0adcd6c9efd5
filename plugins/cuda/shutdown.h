/*
 * Keeps the driver alive until the program's exit handlers and destructors have run.
 *
 * cuInit registers the driver's shutdown with atexit. Called lazily, that comes after the
 * registration of every static destructor, so the driver would be gone before any of them could
 * fetch its data, and before the images' own destructors. Calling cuInit ahead of main instead
 * would cost every run a tenth of a second and break programs that fork. So the driver's one import
 * of __cxa_atexit is redirected here, and its handlers run, in their order, from this plugin's
 * destructor: still before the driver's own, since the driver was loaded later.
 *
 * A driver that was loaded before this plugin, or whose import cannot be found or written, is left
 * alone. It then shuts down early, and later calls fail with an error that the runtime keeps quiet.
 */
#ifndef OFFTRACE_CUDA_SHUTDOWN_H
#define OFFTRACE_CUDA_SHUTDOWN_H

#include <stdbool.h>

struct exit_hook {
	void **slot; /* In the driver's offset table; NULL to leave the driver alone. */
	bool is_read_only;
};

/* Calls the dynamic loader. `library` is the driver's handle. */
struct exit_hook exit_hook_find(void *library);
/*
 * Does not call the loader. Only for a driver that has not started: its later handlers would
 * otherwise run after its earlier ones, instead of before them.
 */
void exit_hook_install(const struct exit_hook *hook);

#endif
