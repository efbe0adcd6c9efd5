/*
 * The end of a recording. If nothing has died, the session is stopped, drained and destroyed
 * through liblttng-ctl. Otherwise the daemons are killed, and what the rings still hold is
 * salvaged.
 */
#ifndef OFFTRACE_CLI_KEEPER_FINISH_H
#define OFFTRACE_CLI_KEEPER_FINISH_H

#include "src/cli/keeper/recording.h"

/* Completes the trace, ends the daemon, and frees all but the name and the side file. */
void recording_finish(struct recording *recording);

#endif
