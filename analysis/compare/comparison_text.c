/* A comparison for a terminal. */
#include "analysis/compare/comparison.h"

#include "analysis/output/text_parts.h"
#include "src/trace/side_file.h"

#define SHOWN_CHANGES 24
#define SHOWN_REASONS 8

static const struct column columns[] = {
	{"variable", "variable", COLUMN_TEXT, MERGE_KEY},
	{"place", "at", COLUMN_TEXT, MERGE_KEY},
	{"direction", "direction", COLUMN_TEXT, MERGE_KEY},
	{"measure", "measure", COLUMN_TEXT, MERGE_KEY},
	{"old", "old", COLUMN_TEXT, MERGE_KEY},
	{"new", "new", COLUMN_TEXT, MERGE_KEY},
	{"change", "change", COLUMN_TEXT, MERGE_KEY},
	{0},
};

static char *ratio_text(uint64_t old, uint64_t new)
{
	if (old == new || !old || !new)
		return g_strdup(old == new ? "" : old ? "gone" : "new");
	if (new / old >= 2)
		return g_strdup_printf("%.1f times", (double)new / (double)old);
	return g_strdup_printf("%+.1f%%", 100 * ((double)new / (double)old - 1));
}

static struct cell text_cell(const char *text)
{
	return *text ? CELL_TEXT(text) : CELL_BLANK;
}

static void add_row(struct table *table, const char *measure, const json_t *change)
{
	const uint64_t old = (uint64_t)json_integer_value(json_object_get(change, "old"));
	const uint64_t new = (uint64_t)json_integer_value(json_object_get(change, "new"));
	g_autofree char *from = measure_text(measure, old), *to = measure_text(measure, new),
			*ratio = ratio_text(old, new);

	TABLE_ADD(table, text_cell(side_get_text(change, "variable")),
		  text_cell(side_get_text(json_object_get(change, "place"), "place")),
		  text_cell(side_get_text(change, "direction")), CELL_TEXT(measure),
		  CELL_TEXT(from), CELL_TEXT(to), text_cell(ratio));
}

/* Frees the table. */
static void print_table(const struct options *options, const char *title, struct table *table)
{
	struct text_writer writer = {.options = options};

	table_fold_after(table, SHOWN_CHANGES);
	if (table->rows->len) {
		terminal_print_line(options, STYLE_STRONG, "%s", title);
		text_print_table(&writer, table, TABLE_MAJOR, INDENT);
		if (table->rows->len > SHOWN_CHANGES)
			terminal_print_line(options, STYLE_FAINT, "  (%u more with --format json)",
					    table->rows->len - SHOWN_CHANGES);
		terminal_end_line(options);
	}
	table_free(table);
}

static void print_findings(const struct options *options, const char *title, const json_t *findings)
{
	if (!json_array_size(findings))
		return;
	terminal_print_line(options, STYLE_STRONG, "%s", title);
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);
		const char *place = side_get_text(finding, "place");

		terminal_print_line(options, STYLE_PLAIN, "  %s[%s]%s%s: %s",
				    side_get_text(finding, "severity"),
				    side_get_text(finding, "id"), *place ? " " : "", place,
				    side_get_text(finding, "message"));
	}
	terminal_end_line(options);
}

static void print_sentences(const struct options *options, const char *label,
			    const json_t *sentences)
{
	for (size_t i = 0; i < MIN(json_array_size(sentences), SHOWN_REASONS); i++)
		terminal_print_labelled(options, STYLE_WARNING, label,
					json_string_value(json_array_get(sentences, i)));
	if (json_array_size(sentences) > SHOWN_REASONS)
		terminal_print_line(options, STYLE_FAINT, "(%zu more with --format json)",
				    json_array_size(sentences) - SHOWN_REASONS);
}

void comparison_print(const json_t *comparison, const struct options *options)
{
	const json_t *changes = json_object_get(comparison, "changes");
	struct table *totals = table_new("totals", NULL, columns),
		     *rows = table_new("changes", NULL, columns);
	const char *measure;
	json_t *total;

	json_object_foreach(json_object_get(comparison, "totals"), measure, total)
		add_row(totals, measure, total);
	for (size_t i = 0; i < json_array_size(changes); i++)
		add_row(rows, side_get_text(json_array_get(changes, i), "measure"),
			json_array_get(changes, i));
	print_sentences(options, "limited", json_object_get(comparison, "caveats"));
	print_findings(options, "New findings", json_object_get(comparison, "new_findings"));
	print_findings(options, "Findings that are gone",
		       json_object_get(comparison, "gone_findings"));
	print_table(options, "Totals", totals);
	print_table(options, "Changes, largest first", rows);
	print_sentences(options, "worse", json_object_get(comparison, "reasons"));
	if (!json_is_true(json_object_get(comparison, "regressed")))
		terminal_print_line(options, STYLE_GOOD,
				    "no new error or warning, and nothing grew by more than %g%%",
				    json_real_value(json_object_get(comparison, "tolerance")));
}
