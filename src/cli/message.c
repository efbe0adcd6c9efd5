#include "src/cli/message.h"

#include <stdio.h>

#include "src/util/printing.h"

void cli_say(const char *format, ...)
{
	g_autofree char *raw = FORMAT_ARGUMENTS(format);
	g_autofree char *line = escape_for_terminal(raw);

	(void)fprintf(stderr, "offtrace: %s\n", line);
}
