/* What a running flight recorder holds, put on disk. */
#ifndef OFFTRACE_CLI_RECORD_WINDOW_H
#define OFFTRACE_CLI_RECORD_WINDOW_H

#include "src/cli/record/recording.h"

/* Replaces the recording's events in its folder, and copies them with the facts to `copy`. */
gboolean window_save(struct recording *recording, const char *copy, GError **error);

#endif
