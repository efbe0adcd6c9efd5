/* The parts of the text format, and what they tell its last line. */
#ifndef OFFTRACE_OUTPUT_TEXT_PARTS_H
#define OFFTRACE_OUTPUT_TEXT_PARTS_H

#include "analysis/output/terminal.h"

#define INDENT ((size_t)2)

/* What --all would add. */
struct left_out {
	size_t findings[SEVERITY_NOTE + 1];
	size_t shortened; /* Findings that lack some of their lines. */
	size_t rows;
};

struct text_writer {
	const struct options *options;
	struct left_out left_out;
};

enum table_extent {
	TABLE_TOP,   /* The first few rows that are not minor, without their details. */
	TABLE_MAJOR, /* The rows that are not minor. */
	TABLE_WHOLE,
};

size_t table_shown_rows(const struct table *table, enum table_extent extent);
void text_print_table(struct text_writer *writer, const struct table *table,
		      enum table_extent extent, size_t indent);

void text_print_findings(struct text_writer *writer, const struct report *report);

/* Returns whether it left out anything. */
bool text_print_locations(const struct options *options, const struct finding *finding);

/* A line for each; without --all, for a few. */
void text_print_callers(const struct options *options, const struct place *place, size_t indent);

#endif
