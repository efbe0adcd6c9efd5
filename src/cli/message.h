/* What offtrace itself says: one line on stderr, after its name. */
#ifndef OFFTRACE_CLI_MESSAGE_H
#define OFFTRACE_CLI_MESSAGE_H

#include <glib.h>

/* Control characters are escaped, so a user's text cannot break the line or steer a terminal. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Like cli_say, and returns EXIT_TROUBLE. Name the cause, then the next step. */
int cli_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Sets `error` to a message for cli_fail, and returns FALSE. */
gboolean cli_set_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
