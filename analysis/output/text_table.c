#include "analysis/output/text_parts.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/util/words.h"

#define GUTTER 2
#define DETAIL_INDENT 4
/* A longer cell, such as a C++ name, pushes its own row aside rather than widen them all. */
#define MAX_COLUMN_WIDTH 60
#define TOP_ROWS 5

/* A table as it is printed. */
struct layout {
	const struct options *options;
	const struct table *table;
	enum table_extent extent;
	GPtrArray *rows; /* Those that are shown. */
	size_t *widths;
};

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
	case COLUMN_TIME:
		return g_strdup(DURATION_TEXT(cell->number));
	case COLUMN_BANDWIDTH:
		return g_strconcat(BYTES_TEXT(cell->number), "/s", NULL);
	default:
		return g_strdup_printf("%.1f%%", (double)cell->number / 1e4);
	}
}

static GPtrArray *choose_rows(const struct table *table, enum table_extent extent)
{
	GPtrArray *rows = g_ptr_array_new();

	FOR_EACH(struct row, row, table->rows) {
		if (extent == TABLE_WHOLE ||
		    (!row->is_minor && (extent == TABLE_MAJOR || rows->len < TOP_ROWS)))
			g_ptr_array_add(rows, row);
	}
	return rows;
}

size_t table_shown_rows(const struct table *table, enum table_extent extent)
{
	g_autoptr(GPtrArray) rows = choose_rows(table, extent);

	return rows->len;
}

/* The caller at which this place parts from the other rows of its line; NULL if there are none. */
static const struct place *telling_caller(const struct table *table, size_t column,
					  const struct place *place)
{
	const struct place *caller = NULL;

	FOR_EACH(const struct row, row, table->rows)
		if (row->cells[column].place)
			caller = place_parting_caller(place, row->cells[column].place, caller);
	return caller;
}

static char *shown_text(const struct layout *layout, const struct row *row, size_t column)
{
	const struct cell *cell = &row->cells[column];
	const enum column_type type = layout->table->columns[column].type;
	g_autofree char *text = cell_text(cell, type);

	if (type == COLUMN_PLACE && cell->place && cell->place->caller_count &&
	    layout->extent != TABLE_WHOLE) {
		const struct place *caller = telling_caller(layout->table, column, cell->place);

		if (caller)
			return g_strdup_printf("%s from %s", text, caller->text);
	}
	if (type == COLUMN_TEXT && layout->extent == TABLE_TOP && g_utf8_validate(text, -1, NULL) &&
	    g_utf8_strlen(text, -1) > MAX_COLUMN_WIDTH)
		memcpy(g_utf8_offset_to_pointer(text, MAX_COLUMN_WIDTH - 3), "...", sizeof("..."));
	return g_steal_pointer(&text);
}

/* 0 for a column that is left out: one without a title, or with nothing in it. */
static size_t column_width(const struct layout *layout, size_t index)
{
	const struct column *column = &layout->table->columns[index];
	size_t width = 0;

	if (!column->title)
		return 0;
	FOR_EACH(const struct row, row, layout->rows) {
		g_autofree char *text = shown_text(layout, row, index);
		const size_t own = terminal_width(text);

		width = MAX(width, column->type == COLUMN_PLACE ? own : MIN(own, MAX_COLUMN_WIDTH));
	}
	return width ? MAX(width, terminal_width(column->title)) : 0;
}

/* Without a row, the titles. Blanks are owed until text follows, so that no line ends in them. */
static void print_line(const struct layout *layout, const struct row *row, size_t owed)
{
	const struct options *options = layout->options;
	const struct table *table = layout->table;
	const size_t *widths = layout->widths;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if (!widths[i])
			continue;

		g_autofree char *text = row ? shown_text(layout, row, i) : g_strdup(column->title);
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

static void print_row(const struct layout *layout, const struct row *row, size_t indent)
{
	print_line(layout, row, indent);
	for (size_t i = 0; layout->extent == TABLE_WHOLE && i < layout->table->column_count; i++) {
		if (layout->widths[i] && row->cells[i].place)
			text_print_callers(layout->options, row->cells[i].place, indent + INDENT);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
static size_t count_rows(const struct table *table)
{
	size_t count = table->rows->len;

	FOR_EACH(const struct row, row, table->rows)
		count += row->detail ? count_rows(row->detail) : 0;
	return count;
}

/* Returns how many rows it printed, with those of the details. */
/* NOLINTNEXTLINE(misc-no-recursion): as above. */
static size_t print_rows(const struct options *options, const struct table *table,
			 enum table_extent extent, size_t indent)
{
	g_autoptr(GPtrArray) rows = choose_rows(table, extent);
	g_autofree size_t *widths = g_new0(size_t, table->column_count);
	const struct layout layout = {options, table, extent, rows, widths};
	size_t printed = rows->len;
	bool has_titles = false;

	for (size_t i = 0; i < table->column_count; i++) {
		widths[i] = column_width(&layout, i);
		has_titles |= widths[i] && *table->columns[i].title;
	}
	if (has_titles)
		print_line(&layout, NULL, indent);
	FOR_EACH(const struct row, row, rows) {
		print_row(&layout, row, indent);
		if (row->detail && extent != TABLE_TOP)
			printed += print_rows(options, row->detail, extent, indent + DETAIL_INDENT);
	}
	/* A table of a section has the count in its title. */
	if (!table->title && rows->len && rows->len < table->rows->len) {
		terminal_pad(options, indent);
		terminal_print_line(options, STYLE_FAINT, "(%s more with --all)",
				    COUNT_TEXT(table->rows->len - rows->len, NULL));
	}
	return printed;
}

void text_print_table(struct text_writer *writer, const struct table *table,
		      enum table_extent extent, size_t indent)
{
	writer->left_out.rows +=
		count_rows(table) - print_rows(writer->options, table, extent, indent);
}
