/* The report's Post-mortem section. */
#include "analysis/checks/postmortem/final_state.h"
#include "analysis/util/words.h"

#define SHOWN_THREADS 6
#define SHOWN_MAPPINGS 12
/* For each process. */
#define LISTED_THREADS 256
#define LISTED_MAPPINGS 1000

static struct section *postmortem_section(struct report *report)
{
	return report_section(report, "postmortem", "Post-mortem");
}

static void add_ending(const struct final_state *state, struct report *report)
{
	static const struct column columns[] = {
		{"ending", "ending", COLUMN_TEXT, MERGE_KEY},
		{"processes", "processes", COLUMN_COUNT, MERGE_SUM},
		{"first", "the first", COLUMN_TEXT, MERGE_FIRST},
		{"time", "at", COLUMN_TIME, MERGE_FIRST},
		{0},
	};
	const struct process *process = state->process;
	struct table *table = section_table(postmortem_section(report), "endings", NULL, columns);

	TABLE_ADD(table, CELL_TEXT(state_ending(state)), CELL_NUMBER(1), CELL_TEXT(process->label),
		  CELL_NUMBER(state_end_time(state)));
}

static void add_first_error(const struct final_state *state, struct report *report)
{
	static const struct column columns[] = {
		{"process", "process", COLUMN_TEXT, MERGE_FIRST},
		{"time", "time", COLUMN_TIME, MERGE_FIRST},
		{"site", "at", COLUMN_PLACE, MERGE_KEY},
		{"kind", NULL, COLUMN_TEXT, MERGE_KEY},
		{"errors", "errors in all", COLUMN_COUNT, MERGE_SUM},
		{"message", "message", COLUMN_TEXT, MERGE_FIRST},
		{0},
	};
	const struct failure *error = &state->first_error;

	TABLE_ADD(section_table(postmortem_section(report), "errors", "First error", columns),
		  CELL_TEXT(state->process->label), CELL_NUMBER(error->time),
		  CELL_PLACE(error->site), CELL_TEXT(ENUM_LABEL(error_kind, error->kind)),
		  CELL_NUMBER(state->error_count), CELL_TEXT(error->message));
}

static void add_threads(const struct final_state *state, struct report *report)
{
	static const struct column columns[] = {
		{"process", "process", COLUMN_TEXT, MERGE_KEY},
		{"thread", "thread", COLUMN_INTEGER, MERGE_KEY},
		{"site", "last construct", COLUMN_PLACE, MERGE_KEY},
		{"since", "since", COLUMN_TIME, MERGE_KEY},
		{"activity", "was", COLUMN_TEXT, MERGE_KEY},
		{0},
	};
	struct table *table =
		section_table(postmortem_section(report), "threads", "Threads at the end", columns);

	for (unsigned i = 0; i < MIN(state->activities->len, LISTED_THREADS); i++) {
		const struct activity *activity = state_activity(state, i);
		struct row *row =
			TABLE_ADD(table, CELL_TEXT(state->process->label),
				  CELL_NUMBER(activity->thread->tid), CELL_PLACE(activity->site),
				  CELL_NUMBER(activity->since), CELL_TEXT(activity->text));

		row->detail = trail_table(&state_thread_log(state, activity->thread)->trail);
		row->is_minor = i && !activity->kind;
	}
}

static void add_mapping(struct table *table, const struct mapping *mapping)
{
	const bool is_counted = mapping->kind == MAPPING_clause || mapping->kind == MAPPING_pointer;

	TABLE_ADD(table, CELL_TEXT(mapping->process->label), CELL_NUMBER(mapping->device->number),
		  CELL_TEXT(process_title(mapping->process, mapping_name(mapping))),
		  CELL_TEXT(ENUM_LABEL(mapping_kind, mapping->kind)),
		  mapping->site->id ? CELL_PLACE(mapping->site) : CELL_BLANK,
		  CELL_NUMBER(mapping->host), CELL_NUMBER(mapping->device_address),
		  CELL_NUMBER(mapping->size), is_counted ? CELL_NUMBER(mapping->count) : CELL_BLANK,
		  is_counted ? CELL_NUMBER(mapping->hold) : CELL_BLANK);
}

static void note_folded_mappings(const struct process *process, struct section *section)
{
	FOR_EACH_QUEUED(const struct mapping, mapping, process->mappings)
		if (mapping_alike(mapping).count)
			section_add_note(
				section, "At its last state dump, %s had %s of %s from %s.",
				process->label,
				COUNT_TEXT(add_capped(1, mapping_alike(mapping).count), "mapping"),
				mapping_name(mapping), mapping->site->place);
}

/* The newest come first: they are the likeliest to belong to what was in flight. */
static void add_mappings(const struct process *process, struct report *report)
{
	static const struct column columns[] = {
		{"process", "process", COLUMN_TEXT, MERGE_KEY},
		{"device", "device", COLUMN_INTEGER, MERGE_KEY},
		{"variable", "variable", COLUMN_TEXT, MERGE_KEY},
		{"kind", NULL, COLUMN_TEXT, MERGE_KEY},
		{"site", "mapped at", COLUMN_PLACE, MERGE_KEY},
		{"host_address", "host", COLUMN_ADDRESS, MERGE_KEY},
		{"device_address", "on the device", COLUMN_ADDRESS, MERGE_KEY},
		{"bytes", "size", COLUMN_BYTES, MERGE_KEY},
		{"count", "count", COLUMN_COUNT, MERGE_KEY},
		{"hold", "hold", COLUMN_COUNT, MERGE_KEY},
		{0},
	};
	struct section *section = postmortem_section(report);
	struct table *table = section_table(section, "mappings", "Mappings at the end", columns);
	const GList *link = process->mappings.tail;

	for (unsigned i = 0; link && i < LISTED_MAPPINGS; link = link->prev, i++)
		add_mapping(table, link->data);
	note_folded_mappings(process, section);
	if (link)
		section_add_note(section, "%s had %s at its end; the newest %d are listed.",
				 process->label, COUNT_TEXT(process->mappings.length, "mapping"),
				 LISTED_MAPPINGS);
}

static bool has_last_moment(const struct final_state *state)
{
	if (state->process->ending == ENDING_UNKNOWN)
		return state->activities->len && state_activity(state, 0)->kind != ACTIVITY_NONE;
	return state->process->ending != ENDING_NORMAL;
}

void ending_tables_report(const struct final_state *state, struct report *report)
{
	add_ending(state, report);
	if (state->error_count)
		add_first_error(state, report);
	if (has_last_moment(state)) {
		add_threads(state, report);
		add_mappings(state->process, report);
	}
}

void ending_tables_conclude(struct report *report)
{
	struct table *endings = report_table(report, "postmortem", "endings");
	struct row *only = endings && endings->rows->len == 1 ? endings->rows->pdata[0] : NULL;

	/* A normal ending is news only beside another kind. */
	if (only)
		only->is_minor = g_str_equal(only->cells[0].text, NORMAL_ENDING);
	table_fold_after(report_table(report, "postmortem", "threads"), SHOWN_THREADS);
	table_fold_after(report_table(report, "postmortem", "mappings"), SHOWN_MAPPINGS);
}
