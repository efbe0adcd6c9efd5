/*
 * Completes a stream file from its ring, once no daemon works on either. Every recording ends this
 * way, so a crash of the program or of a daemon takes no path that a normal run does not.
 */
#ifndef OFFTRACE_CLI_RECORD_SALVAGE_H
#define OFFTRACE_CLI_RECORD_SALVAGE_H

#include "src/cli/record/ring.h"

/* From the best to the worst. */
enum salvage {
	SALVAGE_WHOLE,
	SALVAGE_GAPS,
	SALVAGE_NO_ROOM,
};

/* `metadata` is the trace's, as text. */
enum salvage salvage_stream(const struct ring *ring, const char *path, const char *metadata);

#endif
