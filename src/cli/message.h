/* What offtrace itself says: one line on stderr, after its name. */
#ifndef OFFTRACE_CLI_MESSAGE_H
#define OFFTRACE_CLI_MESSAGE_H

#include "src/cli/command.h"
#include "src/trace/failure.h"

/* Control characters are escaped, so a user's text cannot break the line or steer a terminal. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Like cli_say, and returns EXIT_TROUBLE. Name the cause, then the next step. */
#define cli_fail(...) (cli_say(__VA_ARGS__), EXIT_TROUBLE)

#endif
