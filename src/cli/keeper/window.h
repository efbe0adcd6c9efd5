/* What a running flight recorder holds, put on disk. */
#ifndef OFFTRACE_CLI_KEEPER_WINDOW_H
#define OFFTRACE_CLI_KEEPER_WINDOW_H

#include "src/cli/keeper/recording.h"

/* Replaces the recording's events in its folder by what the rings hold. */
gboolean window_take(struct recording *recording, GError **error);

/* Does that after a state dump, and copies the events with the side files to `copy`. */
gboolean window_save(struct recording *recording, const char *copy, GError **error);

#endif
