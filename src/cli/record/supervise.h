/* Runs the program under a launch: passes signals on, enforces the time limit, notes the end. */
#ifndef OFFTRACE_CLI_RECORD_SUPERVISE_H
#define OFFTRACE_CLI_RECORD_SUPERVISE_H

#include "src/cli/record/launch.h"

/* Returns the status to exit with. `timeout` is in seconds, or 0. Signals must be held. */
int supervise(struct launch *launch, char *const *command, double timeout);

#endif
