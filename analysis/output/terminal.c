#include "analysis/output/terminal.h"

#include <string.h>
#include <unistd.h>

#include "analysis/util/words.h"

void terminal_print(const struct options *options, enum style style, const char *format, ...)
{
	static const char *const codes[] = {"", "1", "2", "1;31", "1;33", "1;36", "32"};
	g_autofree char *raw = FORMAT_ARGUMENTS(format);
	g_autofree char *safe = escape_for_terminal(raw);

	if (options->colour && style != STYLE_PLAIN)
		(void)fprintf(options->output, "\033[%sm%s\033[0m", codes[style], safe);
	else
		(void)fputs(safe, options->output);
}

void terminal_pad(const struct options *options, size_t columns)
{
	(void)fprintf(options->output, "%*s", (int)columns, "");
}

void terminal_end_line(const struct options *options)
{
	(void)fputc('\n', options->output);
}

void terminal_print_labelled(const struct options *options, enum style style, const char *label,
			     const char *text)
{
	terminal_print(options, style, "%s:", label);
	terminal_print_line(options, STYLE_PLAIN, " %s", text);
}

size_t terminal_width(const char *text)
{
	g_autofree char *safe = escape_for_terminal(text);
	size_t width = 0;

	for (const char *at = safe; *at; at = g_utf8_next_char(at)) {
		const gunichar character = g_utf8_get_char(at);

		width += !g_unichar_iszerowidth(character) + !!g_unichar_iswide(character);
	}
	return width;
}

bool terminal_wants_colour(FILE *output)
{
	return isatty(fileno(output)) && !*(g_getenv("NO_COLOR") ?: "") &&
	       g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
