#include "analysis/output/terminal.h"

#include <inttypes.h>

#include "analysis/util/words.h"

#define GUTTER 2
#define DETAIL_INDENT 4
/* A longer cell, such as a C++ name, pushes its own row aside rather than widen them all. */
#define MAX_COLUMN_WIDTH 60

static char *cell_text(const struct cell *cell, enum column_type type)
{
	if (cell->is_blank)
		return g_strdup("");
	switch (type) {
	case COLUMN_TEXT:
		return g_strdup(cell->text ?: "");
	case COLUMN_PLACE:
		return g_strdup(cell->place ? cell->place->text : cell->text ?: "");
	case COLUMN_COUNT:
		return g_strdup(COUNT_TEXT(cell->number, NULL));
	case COLUMN_INTEGER:
		return g_strdup_printf("%" PRId64, (int64_t)cell->number);
	case COLUMN_ADDRESS:
		return g_strdup_printf("0x%" PRIx64, cell->number);
	case COLUMN_BYTES:
		return g_strdup(BYTES_TEXT(cell->number));
	case COLUMN_DURATION:
		return g_strdup(DURATION_TEXT(cell->number));
	case COLUMN_BANDWIDTH:
		return g_strconcat(BYTES_TEXT(cell->number), "/s", NULL);
	default:
		return g_strdup_printf("%.1f%%", (double)cell->number / 1e4);
	}
}

static bool is_shown(const struct row *row, const struct options *options)
{
	return !row->is_minor || options->all;
}

size_t table_shown_rows(const struct table *table, const struct options *options)
{
	size_t count = 0;

	FOR_EACH(struct row, row, table->rows)
		count += is_shown(row, options);
	return count;
}

/* 0 for a column that is left out: one without a title, or with nothing in it. */
static size_t column_width(const struct table *table, size_t index, const struct options *options)
{
	const struct column *column = &table->columns[index];
	size_t width = 0;

	for (unsigned i = 0; column->title && i < table->rows->len; i++) {
		const struct row *row = table->rows->pdata[i];

		if (is_shown(row, options)) {
			g_autofree char *text = cell_text(&row->cells[index], column->type);
			const size_t own = terminal_width(text);

			width = MAX(width, MIN(own, MAX_COLUMN_WIDTH));
		}
	}
	return width ? MAX(width, terminal_width(column->title)) : 0;
}

/* Without a row, the titles. Blanks are owed until text follows, so that no line ends in them. */
static void print_line(const struct options *options, const struct table *table,
		       const size_t *widths, const struct row *row, size_t owed)
{
	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if (!widths[i])
			continue;

		g_autofree char *text =
			row ? cell_text(&row->cells[i], column->type) : g_strdup(column->title);
		const size_t width = terminal_width(text);
		const size_t spare = widths[i] - MIN(widths[i], width);
		const size_t before = column->type > COLUMN_PLACE ? spare : 0;

		owed += before;
		if (*text) {
			terminal_pad(options, owed);
			terminal_print(options, row ? STYLE_PLAIN : STYLE_FAINT, "%s", text);
			owed = 0;
		}
		owed += spare - before + GUTTER;
	}
	terminal_end_line(options);
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
void terminal_print_table(const struct options *options, const struct table *table, size_t indent)
{
	const size_t shown = table_shown_rows(table, options);
	g_autofree size_t *widths = g_new0(size_t, table->column_count);
	bool has_titles = false;

	for (size_t i = 0; i < table->column_count; i++) {
		widths[i] = column_width(table, i, options);
		has_titles |= widths[i] && *table->columns[i].title;
	}
	if (has_titles)
		print_line(options, table, widths, NULL, indent);
	FOR_EACH(const struct row, row, table->rows) {
		if (is_shown(row, options))
			print_line(options, table, widths, row, indent);
		if (is_shown(row, options) && row->detail)
			terminal_print_table(options, row->detail, indent + DETAIL_INDENT);
	}
	if (shown && shown < table->rows->len) {
		terminal_pad(options, indent);
		terminal_print_line(options, STYLE_FAINT, "(%s more with --all)",
				    COUNT_TEXT(table->rows->len - shown, NULL));
	}
}
