/* The report for a terminal: what the trace lacks, the findings, the tables, and a summary. */
#include "analysis/output/format.h"

#include "analysis/output/terminal.h"
#include "analysis/util/words.h"

#define INDENT 2
#define MAX_NAMED_PROCESSES 4
#define MAX_CAVEATS 12

static void print_labelled(const struct options *options, enum style style, const char *label,
			   const char *text)
{
	terminal_print(options, style, "%s:", label);
	terminal_print_line(options, STYLE_PLAIN, " %s", text);
}

/* Each host of a large job may have its own. */
static void print_caveats(const struct options *options, const struct report *report)
{
	const char *label = report->is_complete ? "limited" : "incomplete";
	const unsigned count = report->caveats->len;
	const unsigned shown = options->all ? count : MIN(count, MAX_CAVEATS);

	for (unsigned i = 0; i < shown; i++)
		print_labelled(options, STYLE_WARNING, label, report->caveats->pdata[i]);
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

static int32_t rank_at(const GPtrArray *processes, unsigned index)
{
	return ((const struct process_summary *)processes->pdata[index])->rank;
}

/* "ranks 0-3, 8" */
static void print_ranks(const struct options *options, const GPtrArray *processes)
{
	terminal_print(options, STYLE_PLAIN, "ranks");
	for (unsigned first = 0, last = 0; first < processes->len; first = ++last) {
		while (last + 1 < processes->len &&
		       rank_at(processes, last + 1) - rank_at(processes, last) <= 1)
			last++;
		terminal_print(options, STYLE_PLAIN, "%s %d", first ? "," : "",
			       rank_at(processes, first));
		if (rank_at(processes, last) != rank_at(processes, first))
			terminal_print(options, STYLE_PLAIN, "-%d", rank_at(processes, last));
	}
}

static void print_labels(const struct options *options, const GPtrArray *processes)
{
	for (unsigned i = 0; i < MIN(processes->len, MAX_NAMED_PROCESSES); i++)
		terminal_print(options, STYLE_PLAIN, "%s%s", i ? ", " : "",
			       ((const struct process_summary *)processes->pdata[i])->label);
	if (processes->len > MAX_NAMED_PROCESSES)
		terminal_print(options, STYLE_PLAIN, " and %u more",
			       processes->len - MAX_NAMED_PROCESSES);
}

static void print_processes(const struct options *options, const GPtrArray *processes)
{
	terminal_pad(options, INDENT);
	terminal_print(options, STYLE_PLAIN, "in ");
	if (processes->len > 1 && rank_at(processes, 0) >= 0)
		print_ranks(options, processes);
	else
		print_labels(options, processes);
	terminal_end_line(options);
}

static void print_locations(const struct options *options, const GArray *locations)
{
	size_t width = 0;

	FOR_EACH_ITEM(const struct location, location, locations)
		width = MAX(width, terminal_width(location->place->text));
	FOR_EACH_ITEM(const struct location, location, locations) {
		terminal_pad(options, INDENT);
		terminal_print(options, STYLE_STRONG, "%s", location->place->text);
		terminal_pad(options, width - terminal_width(location->place->text) + INDENT);
		terminal_print_line(options, STYLE_PLAIN, "%s", location->role);
	}
}

static void print_headline(const struct options *options, const struct finding *finding)
{
	static const enum style styles[] = {STYLE_ERROR, STYLE_WARNING, STYLE_NOTE};

	terminal_print(options, styles[finding->severity], "%s[%s]",
		       severity_name(finding->severity), finding->id);
	terminal_print(options, STYLE_STRONG, "%s%s: %s", finding->place ? " " : "",
		       finding->place ?: "", finding->message);
	if (finding->count > 1)
		terminal_print(options, STYLE_PLAIN, " (%s)", COUNT_TEXT(finding->count, "time"));
	terminal_end_line(options);
}

static void print_finding(const struct options *options, const struct finding *finding,
			  const struct report *report)
{
	terminal_end_line(options);
	print_headline(options, finding);
	print_locations(options, finding->locations);
	if (finding->detail)
		terminal_print_table(options, finding->detail, 2 * (size_t)INDENT);
	if (report->processes->len > 1)
		print_processes(options, finding->processes);
	if (finding->fix) {
		terminal_pad(options, INDENT);
		print_labelled(options, STYLE_GOOD, "fix", finding->fix);
	}
}

/* Returns how many it folded away. */
static size_t print_findings(const struct options *options, const struct report *report)
{
	size_t folded = 0;

	FOR_EACH(const struct finding, finding, report->findings) {
		if (finding->is_minor && !options->all)
			folded++;
		else
			print_finding(options, finding, report);
	}
	return folded;
}

static void print_title(const struct options *options, const char *title, size_t indent)
{
	terminal_end_line(options);
	terminal_pad(options, indent);
	terminal_print_line(options, STYLE_STRONG, "%s", title);
}

static bool section_is_empty(const struct section *section, const struct options *options)
{
	FOR_EACH(struct table, table, section->tables)
		if (table_shown_rows(table, options))
			return false;
	return !section->notes->len;
}

static void print_section(const struct options *given, const struct section *section)
{
	struct options unfolded = *given;
	const struct options *options = &unfolded;

	unfolded.all |= given->is_chosen && section_is_empty(section, given);
	if (section_is_empty(section, options))
		return;
	print_title(options, section->title, 0);
	FOR_EACH(const char, note, section->notes) {
		terminal_pad(options, INDENT);
		terminal_print_line(options, STYLE_PLAIN, "%s", note);
	}
	FOR_EACH(const struct table, table, section->tables) {
		if (table->title && table_shown_rows(table, options))
			print_title(options, table->title, INDENT);
		terminal_print_table(options, table, INDENT);
	}
}

static void print_summary(const struct options *options, const struct report *report, size_t folded)
{
	const size_t errors = report_count_findings(report, SEVERITY_ERROR);
	const size_t warnings = report_count_findings(report, SEVERITY_WARNING);
	const enum style if_no_error =
		warnings || !report->is_complete ? STYLE_WARNING : STYLE_GOOD;

	terminal_print(options, errors ? STYLE_ERROR : if_no_error, "%s, %s, %s",
		       COUNT_TEXT(errors, "error"), COUNT_TEXT(warnings, "warning"),
		       COUNT_TEXT(report_count_findings(report, SEVERITY_NOTE), "note"));
	if (folded)
		terminal_print(options, STYLE_PLAIN, " (%zu minor, shown with --all)", folded);
	if (report->suppressed)
		terminal_print(options, STYLE_PLAIN, "; %s suppressed",
			       COUNT_TEXT(report->suppressed, NULL));
	if (!report->is_complete)
		terminal_print(options, STYLE_WARNING, "; the trace is incomplete");
	terminal_end_line(options);
}

static void write_text(const struct report *report, const struct options *options)
{
	print_caveats(options, report);
	if (!report->totals.events)
		return;
	print_totals(options, report);

	const size_t folded = print_findings(options, report);

	FOR_EACH(struct section, section, report->sections)
		print_section(options, section);
	terminal_end_line(options);
	FOR_EACH(const char, hint, report->hints)
		print_labelled(options, STYLE_NOTE, "hint", hint);
	FOR_EACH(const char, sentence, report->unchecked)
		print_labelled(options, STYLE_NOTE, "unchecked", sentence);
	print_summary(options, report, folded);
}

const struct format text_format = {.name = "text", .write = write_text};
