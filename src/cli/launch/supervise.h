/* Runs the program under a launch: passes signals on, enforces the time limit, notes the end. */
#ifndef OFFTRACE_CLI_LAUNCH_SUPERVISE_H
#define OFFTRACE_CLI_LAUNCH_SUPERVISE_H

#include "src/cli/launch/launch.h"

struct run_end {
	int status; /* To exit with, */
	int signal; /* unless this one, which was sent to us, has ended the program. */
};

/* `timeout` is in seconds, or 0. Signals must be held. */
struct run_end supervise(struct launch *launch, char *const *command, double timeout);

#endif
