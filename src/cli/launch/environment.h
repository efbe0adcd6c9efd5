/* What a program must find in its environment. These change this process's, for it to inherit. */
#ifndef OFFTRACE_CLI_LAUNCH_ENVIRONMENT_H
#define OFFTRACE_CLI_LAUNCH_ENVIRONMENT_H

#include <glib.h>

/* Fails if the runtime is not installed. */
gboolean environment_use_runtime(gboolean check_data, GError **error);

/* After that, for --check-data=exact. */
gboolean environment_use_exact_depth(GError **error);

/* With `home` NULL the program loads nothing of LTTng. */
void environment_use_daemon(const char *home);

/* In place of environment_use_runtime: leaves the program on its own, and has that recorded. */
gboolean environment_use_observer(GError **error);

#endif
