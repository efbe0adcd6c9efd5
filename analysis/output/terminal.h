/* Writing for people: colour, and text from a trace made safe for a terminal. */
#ifndef OFFTRACE_OUTPUT_TERMINAL_H
#define OFFTRACE_OUTPUT_TERMINAL_H

#include "analysis/output/format.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_ERROR,
	STYLE_WARNING,
	STYLE_NOTE,
	STYLE_GOOD,
};

/* Whether to colour by default. */
bool terminal_wants_colour(FILE *output);

/* Escapes all that it prints, newlines too. */
G_GNUC_PRINTF(3, 4)
void terminal_print(const struct options *options, enum style style, const char *format, ...);
void terminal_pad(const struct options *options, size_t columns);
void terminal_end_line(const struct options *options);
#define terminal_print_line(options, ...) \
	(terminal_print(options, __VA_ARGS__), terminal_end_line(options))

/* A line: "label: text". */
void terminal_print_labelled(const struct options *options, enum style style, const char *label,
			     const char *text);

/* The columns that terminal_print would fill. */
size_t terminal_width(const char *text);

#endif
