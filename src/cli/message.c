#include "src/cli/message.h"

#include <stdio.h>

#include "src/cli/command.h"

G_GNUC_PRINTF(1, 0) static void say(const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GString) line = g_string_new("offtrace: ");

	for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
		gunichar character = g_utf8_get_char(next);

		if (g_unichar_iscntrl(character))
			g_string_append_printf(line, "\\x%02x", character);
		else
			g_string_append_unichar(line, character);
	}
	g_string_append_c(line, '\n');
	(void)fputs(line->str, stderr);
}

void cli_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

int cli_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	return EXIT_TROUBLE;
}
