/* The findings of the text format: the first of each kind in full, and the others in brief. */
#include "analysis/output/text_parts.h"

#include "analysis/util/words.h"

#define MAX_NAMED_PROCESSES 4

/* Without --all. */
#define MAX_FULL_OF_KIND 3
#define MAX_HEADLINES_OF_KIND 8
#define MAX_FULL_NOTES 5
#define MAX_NOTES_OF_LINE 3

/* The findings of one id and severity. */
struct kind {
	const struct finding *first;
	size_t count;
};

struct listing {
	struct text_writer *writer;
	const struct report *report;
	GArray *kinds;
	GHashTable *notes_by_place; /* Arrays of those that are not minor. */
	size_t full_notes;
	bool follows_headline;
};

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

static void print_phases(const struct options *options, const GPtrArray *phases)
{
	g_autofree char *list =
		words_list((const char *const *)phases->pdata, phases->len, MOST_PHASES);

	terminal_pad(options, INDENT);
	terminal_print_line(options, STYLE_PLAIN, "in phase%s %s", phases->len > 1 ? "s" : "",
			    list);
}

static void print_kind(const struct options *options, const struct finding *finding)
{
	static const enum style styles[] = {STYLE_ERROR, STYLE_WARNING, STYLE_NOTE};

	terminal_print(options, styles[finding->severity], "%s[%s]",
		       severity_name(finding->severity), finding->id);
}

static void print_headline(const struct options *options, const struct finding *finding)
{
	print_kind(options, finding);
	terminal_print(options, STYLE_STRONG, "%s%s: %s", finding->place ? " " : "",
		       finding->place ?: "", finding->message);
	if (finding->count > 1)
		terminal_print(options, STYLE_PLAIN, " (%s)", COUNT_TEXT(finding->count, "time"));
	terminal_end_line(options);
}

static void print_in_full(struct listing *listing, const struct finding *finding)
{
	struct text_writer *writer = listing->writer;
	const struct options *options = writer->options;

	terminal_end_line(options);
	print_headline(options, finding);
	const bool shows_detail =
		options->all || finding->severity != SEVERITY_NOTE || !finding->parts->len;

	writer->left_out.shortened += text_print_locations(options, finding) || !shows_detail;
	if (finding->detail && shows_detail)
		text_print_table(writer, finding->detail, options->all ? TABLE_WHOLE : TABLE_MAJOR,
				 2 * INDENT);
	if (finding->phases->len)
		print_phases(options, finding->phases);
	if (listing->report->processes->len > 1)
		print_processes(options, finding->processes);
	if (finding->fix) {
		terminal_pad(options, INDENT);
		terminal_print_labelled(options, STYLE_GOOD, "fix", finding->fix);
	}
	listing->full_notes += finding->severity == SEVERITY_NOTE;
	listing->follows_headline = false;
}

static void print_in_brief(struct listing *listing, const struct finding *finding)
{
	if (!listing->follows_headline)
		terminal_end_line(listing->writer->options);
	print_headline(listing->writer->options, finding);
	listing->writer->left_out.shortened++;
	listing->follows_headline = true;
}

/* The result lasts until the next call. */
static struct kind *kind_of(GArray *kinds, const struct finding *finding)
{
	FOR_EACH_ITEM(struct kind, kind, kinds) {
		if (kind->first->severity == finding->severity &&
		    finding_is(kind->first, finding->id))
			return kind;
	}
	g_array_append_vals(kinds, &(struct kind){finding, 0}, 1);
	return &g_array_index(kinds, struct kind, kinds->len - 1);
}

static GHashTable *sort_notes_by_place(const GPtrArray *findings)
{
	GHashTable *by_place = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						     (GDestroyNotify)g_ptr_array_unref);

	FOR_EACH(struct finding, finding, findings) {
		if (finding->severity != SEVERITY_NOTE || finding->is_minor || !finding->place)
			continue;
		if (!g_hash_table_contains(by_place, finding->place))
			g_hash_table_insert(by_place, finding->place, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_place, finding->place), finding);
	}
	return by_place;
}

/* The notes of this one's line, if they are so many that the first stands for all; else NULL. */
static const GPtrArray *many_notes_beside(const struct listing *listing,
					  const struct finding *finding)
{
	if (finding->severity != SEVERITY_NOTE || !finding->place)
		return NULL;

	const GPtrArray *notes = g_hash_table_lookup(listing->notes_by_place, finding->place);

	return notes && notes->len > MAX_NOTES_OF_LINE ? notes : NULL;
}

/* "also at this line: round-trip (12), unused-transfer (1)" */
static void print_other_notes(const struct options *options, const GPtrArray *notes)
{
	g_autoptr(GArray) kinds = g_array_new(false, false, sizeof(struct kind));
	const char *separator = "also at this line:";

	for (unsigned i = 1; i < notes->len; i++)
		kind_of(kinds, notes->pdata[i])->count++;
	terminal_pad(options, INDENT);
	FOR_EACH_ITEM(const struct kind, kind, kinds) {
		terminal_print(options, STYLE_PLAIN, "%s %s (%zu)", separator, kind->first->id,
			       kind->count);
		separator = ",";
	}
	terminal_end_line(options);
}

/* Returns whether it printed any of it. */
static bool print_folded(struct listing *listing, const struct finding *finding)
{
	const GPtrArray *many_notes = many_notes_beside(listing, finding);

	if (finding->is_minor || (many_notes && many_notes->pdata[0] != finding))
		return false;

	const size_t earlier = kind_of(listing->kinds, finding)->count++;
	const bool has_room =
		finding->severity != SEVERITY_NOTE || listing->full_notes < MAX_FULL_NOTES;

	if (earlier >= MAX_HEADLINES_OF_KIND)
		return false;
	if (earlier < MAX_FULL_OF_KIND && has_room)
		print_in_full(listing, finding);
	else
		print_in_brief(listing, finding);
	if (many_notes)
		print_other_notes(listing->writer->options, many_notes);
	return true;
}

static void print_remainders(const struct listing *listing)
{
	const struct options *options = listing->writer->options;
	bool is_first = true;

	FOR_EACH_ITEM(const struct kind, kind, listing->kinds) {
		if (kind->count <= MAX_HEADLINES_OF_KIND)
			continue;
		if (is_first)
			terminal_end_line(options);
		is_first = false;
		print_kind(options, kind->first);
		terminal_print_line(options, STYLE_PLAIN, ": %s more with --all",
				    COUNT_TEXT(kind->count - MAX_HEADLINES_OF_KIND, NULL));
	}
}

void text_print_findings(struct text_writer *writer, const struct report *report)
{
	g_autoptr(GArray) kinds = g_array_new(false, false, sizeof(struct kind));
	g_autoptr(GHashTable) notes_by_place = sort_notes_by_place(report->findings);
	struct listing listing = {writer, report, kinds, .notes_by_place = notes_by_place};

	FOR_EACH(const struct finding, finding, report->findings) {
		if (writer->options->all)
			print_in_full(&listing, finding);
		else if (!print_folded(&listing, finding))
			writer->left_out.findings[finding->severity]++;
	}
	print_remainders(&listing);
}
