/* The report for a terminal: what the trace lacks, the findings, the tables, and a summary. */
#include "analysis/output/format.h"

#include "analysis/output/text_parts.h"
#include "analysis/util/words.h"

#define MAX_CAVEATS 12

/* Each host of a large job may have its own. */
static void print_caveats(const struct options *options, const struct report *report)
{
	const char *label = report->is_complete ? "limited" : "incomplete";
	const unsigned count = report->caveats->len;
	const unsigned shown = options->all ? count : MIN(count, MAX_CAVEATS);

	for (unsigned i = 0; i < shown; i++)
		terminal_print_labelled(options, STYLE_WARNING, label, report->caveats->pdata[i]);
	if (shown < count) {
		terminal_print_line(options, STYLE_FAINT, "(%u more with --all)", count - shown);
	}
}

static void print_totals(const struct options *options, const struct report *report)
{
	const struct totals *totals = &report->totals;

	terminal_print(options, STYLE_STRONG, "offtrace report");
	if (report->command)
		terminal_print(options, STYLE_PLAIN, ": %s", report->command);
	terminal_end_line(options);
	terminal_pad(options, INDENT);
	terminal_print_line(options, STYLE_PLAIN, "%s process%s, %s launch%s, %s, %s in %s",
			    COUNT_TEXT(totals->processes, NULL), totals->processes == 1 ? "" : "es",
			    COUNT_TEXT(totals->launches, NULL), totals->launches == 1 ? "" : "es",
			    COUNT_TEXT(totals->mappings, "mapping"),
			    COUNT_TEXT(totals->events, "event"),
			    DURATION_TEXT(report->nanoseconds));
	terminal_pad(options, INDENT);
	terminal_print_line(options, STYLE_PLAIN, "to devices %s (%s), from devices %s (%s)",
			    BYTES_TEXT(totals->to_device.bytes),
			    COUNT_TEXT(totals->to_device.count, "transfer"),
			    BYTES_TEXT(totals->from_device.bytes),
			    COUNT_TEXT(totals->from_device.count, "transfer"));
}

static void print_title(const struct options *options, const char *title, size_t indent)
{
	terminal_end_line(options);
	terminal_pad(options, indent);
	terminal_print(options, STYLE_STRONG, "%s", title);
}

static bool section_is_empty(const struct section *section, enum table_extent extent)
{
	FOR_EACH(struct table, table, section->tables)
		if (table_shown_rows(table, extent))
			return false;
	return !section->notes->len;
}

static enum table_extent section_extent(const struct options *options,
					const struct section *section)
{
	if (options->all || (options->is_chosen && section_is_empty(section, TABLE_MAJOR)))
		return TABLE_WHOLE;
	/* The last steps before a crash or a hang are part of its finding. */
	return options->is_chosen || g_str_equal(section->key, "postmortem") ||
			       g_str_equal(section->key, "phases")
		       ? TABLE_MAJOR
		       : TABLE_TOP;
}

static void print_titled_table(struct text_writer *writer, const struct table *table,
			       enum table_extent extent)
{
	const size_t shown = table_shown_rows(table, extent);

	if (table->title && shown) {
		print_title(writer->options, table->title, INDENT);
		if (shown < table->rows->len)
			terminal_print(writer->options, STYLE_FAINT, " (%zu of %s)", shown,
				       COUNT_TEXT(table->rows->len, NULL));
		terminal_end_line(writer->options);
	}
	text_print_table(writer, table, extent, INDENT);
}

static void print_section(struct text_writer *writer, const struct section *section)
{
	const struct options *options = writer->options;
	const enum table_extent extent = section_extent(options, section);

	if (!section_is_empty(section, extent)) {
		print_title(options, section->title, 0);
		terminal_end_line(options);
	}
	FOR_EACH(const char, note, section->notes) {
		terminal_pad(options, INDENT);
		terminal_print_line(options, STYLE_PLAIN, "%s", note);
	}
	FOR_EACH(const struct table, table, section->tables)
		print_titled_table(writer, table, extent);
}

/* "; --all adds 8 notes, the rest of 2 findings and 120 table rows" */
static void print_left_out(const struct options *options, const struct left_out *left_out)
{
	const struct {
		const char *before;
		size_t count;
		const char *noun;
	} parts[] = {
		{"", left_out->findings[SEVERITY_ERROR], "error"},
		{"", left_out->findings[SEVERITY_WARNING], "warning"},
		{"", left_out->findings[SEVERITY_NOTE], "note"},
		{"the rest of ", left_out->shortened, "finding"},
		{"", left_out->rows, "table row"},
	};
	const char *separator = "; --all adds ";
	size_t remaining = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		remaining += parts[i].count != 0;
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		if (!parts[i].count)
			continue;
		terminal_print(options, STYLE_PLAIN, "%s%s%s", separator, parts[i].before,
			       COUNT_TEXT(parts[i].count, parts[i].noun));
		separator = --remaining == 1 ? " and " : ", ";
	}
}

static void print_summary(const struct text_writer *writer, const struct report *report)
{
	const struct options *options = writer->options;
	const size_t errors = report_count_findings(report, SEVERITY_ERROR);
	const size_t warnings = report_count_findings(report, SEVERITY_WARNING);
	const enum style if_no_error =
		warnings || !report->is_complete ? STYLE_WARNING : STYLE_GOOD;

	terminal_print(options, errors ? STYLE_ERROR : if_no_error, "%s, %s, %s",
		       COUNT_TEXT(errors, "error"), COUNT_TEXT(warnings, "warning"),
		       COUNT_TEXT(report_count_findings(report, SEVERITY_NOTE), "note"));
	if (report->suppressed)
		terminal_print(options, STYLE_PLAIN, "; %s suppressed",
			       COUNT_TEXT(report->suppressed, NULL));
	if (!report->is_complete)
		terminal_print(options, STYLE_WARNING, "; the trace is incomplete");
	print_left_out(options, &writer->left_out);
	terminal_end_line(options);
}

static void write_text(const struct report *report, const struct options *options)
{
	struct text_writer writer = {.options = options};

	print_caveats(options, report);
	if (!report->start)
		return;
	print_totals(options, report);
	text_print_findings(&writer, report);
	FOR_EACH(struct section, section, report->sections)
		print_section(&writer, section);
	terminal_end_line(options);
	FOR_EACH(const char, hint, report->hints)
		terminal_print_labelled(options, STYLE_NOTE, "hint", hint);
	FOR_EACH(const char, sentence, report->unchecked)
		terminal_print_labelled(options, STYLE_NOTE, "unchecked", sentence);
	print_summary(&writer, report);
}

const struct format text_format = {.name = "text", .write = write_text};
