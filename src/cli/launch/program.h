/* Starting the user's program as a shell would, with the same streams, signals and statuses. */
#ifndef OFFTRACE_CLI_LAUNCH_PROGRAM_H
#define OFFTRACE_CLI_LAUNCH_PROGRAM_H

/* 0 if there is such a program. If not, says so and returns the shell's status for that. */
int program_check(const char *name);

/* Becomes the program, or says why not and returns the shell's status for that. */
int program_exec(char *const *command);

/* The status that a shell would give for a wait status. */
int program_status(int wait_status);

#endif
