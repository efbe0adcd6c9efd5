#include "analysis/stored/stored_report.h"

#include "analysis/report/draft.h"
#include "analysis/stored/stored_values.h"

/* The members that are written as they stand, each listed once for both directions. */
#define PROCESS_TEXTS(X) X(label) X(host) X(program)
#define PROCESS_NUMBERS(X) X(pid) X(rank) X(signal) X(exit_status) X(has_start)
#define FINDING_TEXTS(X) X(place) X(variable) X(expression) X(message) X(fix) X(shared_message)
#define FINDING_NUMBERS(X) \
	X(severity) \
	X(count) X(bytes) X(nanoseconds) X(smallest) X(largest) X(is_minor) X(cause) X(mapping)
/* clang-format off */
#define REPORT_SUMS(X) \
	X(totals.events) X(totals.processes) X(totals.launches) X(totals.mappings) \
	X(totals.to_device.count) X(totals.to_device.bytes) X(totals.from_device.count) \
	X(totals.from_device.bytes) X(launches) X(recordings)
/* clang-format on */

#define PUT_TEXT(member) put_text(output, value->member);
#define PUT_NUMBER(member) put_number(output, (uint64_t)value->member);
#define TAKE_TEXT(member) value->member = g_strdup(take_text(input));
#define TAKE_NUMBER(member) value->member = (typeof(value->member))take_number(input);
#define ADD_NUMBER(member) \
	value->member = (typeof(value->member))add_capped(value->member, take_number(input));

static void put_sentences(GByteArray *output, const GPtrArray *sentences)
{
	FOR_EACH(const char, sentence, sentences)
		put_text(output, sentence);
	put_text(output, NULL);
}

#define FOR_EACH_SENTENCE(sentence, input) \
	for (const char *sentence; ((sentence) = take_text(input));)

static void put_process(GByteArray *output, const struct process_summary *value)
{
	PROCESS_TEXTS(PUT_TEXT)
	PROCESS_NUMBERS(PUT_NUMBER)
	put_text(output, value->ending);
}

static void take_process(struct input *input, struct report *report)
{
	struct process_summary *value = g_new(struct process_summary, 1);

	value->index = report->processes->len;
	PROCESS_TEXTS(TAKE_TEXT)
	PROCESS_NUMBERS(TAKE_NUMBER)
	value->ending = take_constant(input);
	g_ptr_array_add(report->processes, value);
}

static void put_story(GByteArray *output, const struct finding *finding)
{
	put_number(output, finding->locations->len);
	FOR_EACH_ITEM(const struct location, location, finding->locations) {
		put_place(output, location->place);
		put_text(output, location->role);
		put_text(output, location->shared_role);
	}
	put_number(output, finding->links->len);
	FOR_EACH_ITEM(const struct link, link, finding->links) {
		put_number(output, link->relation);
		put_text(output, link->id);
		put_text(output, link->variable);
		put_place(output, link->place);
	}
}

static void take_story(struct input *input, struct finding *finding)
{
	for (uint64_t count = take_number(input); count; count--) {
		g_autofree struct place *place = take_place(input);

		finding_add_location(finding, place, g_strdup(take_text(input)));
		finding_set_shared_role(finding, take_constant(input));
	}
	for (uint64_t count = take_number(input); count; count--) {
		const enum relation relation = (enum relation)take_number(input);
		const char *id = take_constant(input), *variable = take_text(input);
		g_autofree struct place *place = take_place(input);

		finding_link(finding, relation, id, variable, place);
	}
}

static void put_finding(GByteArray *output, const struct finding *value)
{
	put_text(output, value->id);
	put_text(output, value->former_id);
	put_text(output, value->shared_key->str);
	FINDING_TEXTS(PUT_TEXT)
	FINDING_NUMBERS(PUT_NUMBER)
	put_story(output, value);
	put_table(output, value->detail);
	put_sentences(output, value->phases);
	put_number(output, value->mapping ? value->mapping_process->index : 0);
	put_number(output, value->processes->len);
	FOR_EACH(const struct process_summary, process, value->processes)
		put_number(output, process->index);
}

/* `processes` are those of its own host. */
static struct finding *take_finding(struct input *input, void *const *processes)
{
	struct finding *value = finding_new_empty(take_constant(input), SEVERITY_NOTE);

	value->former_id = take_constant(input);
	g_string_assign(value->shared_key, take_text(input));
	FINDING_TEXTS(TAKE_TEXT)
	FINDING_NUMBERS(TAKE_NUMBER)
	take_story(input, value);
	take_table_into(input, &value->detail);
	FOR_EACH_SENTENCE(phase, input)
	finding_add_phase(value, phase);
	value->mapping_process = processes[take_number(input)];
	for (uint64_t count = take_number(input); count; count--)
		g_ptr_array_add(value->processes, processes[take_number(input)]);
	return value;
}

static void put_section(GByteArray *output, const struct section *section)
{
	put_text(output, section->key);
	put_text(output, section->title);
	put_sentences(output, section->notes);
	FOR_EACH(const struct table, table, section->tables)
		put_table(output, table);
	put_table(output, NULL);
}

static void take_section(struct input *input, struct report *report)
{
	const char *key = take_constant(input);
	struct section *section = report_section(report, key, take_constant(input));

	FOR_EACH_SENTENCE(note, input)
	section_add_note(section, "%s", note);
	for (struct table shape; (shape = take_shape(input)).key;)
		take_rows(input, section_table(section, shape.key, shape.title, shape.columns));
}

static void put_summary(GByteArray *output, const struct report *value)
{
	put_text(output, value->command);
	PUT_NUMBER(first_rank)
	PUT_NUMBER(ranks)
	PUT_NUMBER(start)
	PUT_NUMBER(end)
	PUT_NUMBER(is_complete)
	REPORT_SUMS(PUT_NUMBER)
	put_sentences(output, value->caveats);
	put_sentences(output, value->hints);
	put_sentences(output, value->unchecked);
}

static void take_job(struct input *input, struct report *report)
{
	const char *command = take_text(input);
	const int32_t rank = (int32_t)take_number(input);
	const uint32_t ranks = (uint32_t)take_number(input);
	const uint64_t start = take_number(input), end = take_number(input);

	if (command && (!report->command || rank < report->first_rank)) {
		g_free(report->command);
		report->command = g_strdup(command);
		report->first_rank = rank;
	}
	report->ranks = MAX(report->ranks, ranks);
	if (start && (!report->start || start < report->start))
		report->start = start;
	report->end = MAX(report->end, end);
	report->nanoseconds = report->end - report->start;
}

static void take_summary(struct input *input, struct report *value)
{
	take_job(input, value);
	value->is_complete &= take_number(input) != 0;
	REPORT_SUMS(ADD_NUMBER)
	FOR_EACH_SENTENCE(caveat, input)
	report_add_caveat(value, "%s", caveat);
	FOR_EACH_SENTENCE(hint, input)
	report_add_hint(value, "%s", hint);
	FOR_EACH_SENTENCE(sentence, input)
	report_add_unchecked(value, "%s", sentence);
}

GByteArray *report_store(const struct report *report)
{
	GByteArray *output = g_byte_array_new();

	put_summary(output, report);
	put_number(output, report->processes->len);
	FOR_EACH(const struct process_summary, process, report->processes)
		put_process(output, process);
	put_number(output, report->findings->len);
	FOR_EACH(const struct finding, finding, report->findings)
		put_finding(output, finding);
	put_number(output, report->sections->len);
	FOR_EACH(const struct section, section, report->sections)
		put_section(output, section);
	put_json(output, report->drafts);
	return output;
}

void report_add_stored(struct report *report, const void *bytes, size_t size)
{
	struct input input = {bytes, (const char *)bytes + size};
	const unsigned first_process = report->processes->len;

	take_summary(&input, report);
	for (uint64_t count = take_number(&input); count; count--)
		take_process(&input, report);
	for (uint64_t count = take_number(&input); count; count--)
		report_add_finding(report,
				   take_finding(&input, report->processes->pdata + first_process));
	for (uint64_t count = take_number(&input); count; count--)
		take_section(&input, report);

	json_auto_t *drafts = take_json(&input);

	draft_add(report->drafts, drafts, first_process);
}
