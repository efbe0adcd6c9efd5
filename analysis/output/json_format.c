/* The report for programs. Its keys are a released interface: doc/report.md. */
#include "analysis/output/format.h"

#include <inttypes.h>

#include "src/trace/side_file.h"

#define SCHEMA_VERSION 1

static json_t *json_amount(uint64_t amount)
{
	return json_integer((json_int_t)MIN(amount, INT64_MAX));
}

static json_t *json_text_if_any(const char *text)
{
	return side_text(*text ? text : NULL);
}

static json_t *json_list(const GPtrArray *items, json_t *(*convert)(const void *item))
{
	json_t *list = json_array();

	for (unsigned i = 0; i < items->len; i++)
		json_array_append_new(list, convert(items->pdata[i]));
	return list;
}

static json_t *sentence_to_json(const void *sentence)
{
	return side_text(sentence);
}

static json_t *frame_to_json(const struct place *place)
{
	return json_pack("{so so so so}", "file", json_text_if_any(place->file), "line",
			 place->line ? json_integer(place->line) : json_null(), "function",
			 json_text_if_any(place->function), "place", side_text(place->text));
}

static json_t *place_to_json(const struct place *place)
{
	json_t *object = frame_to_json(place), *stack = json_array();

	for (size_t i = 0; i < place->caller_count; i++)
		json_array_append_new(stack, frame_to_json(&place->callers[i]));
	json_object_set_new(object, "stack", stack);
	return object;
}

static json_t *cell_to_json(const struct cell *cell, enum column_type type)
{
	if (cell->is_blank)
		return json_null();
	switch (type) {
	case COLUMN_TEXT:
		return side_text(cell->text);
	case COLUMN_PLACE:
		return place_to_json(
			cell->place ?: &(struct place){cell->text ?: "?", "", "", "", .line = 0});
	case COLUMN_INTEGER:
		return json_integer((json_int_t)cell->number);
	case COLUMN_ADDRESS:
		return json_sprintf("0x%" PRIx64, cell->number);
	case COLUMN_SHARE:
		return json_real((double)cell->number / 1e6);
	default:
		return json_amount(cell->number);
	}
}

static json_t *columns_to_json(const struct table *table)
{
	static const char *const types[] = {"text",    "place",	  "count",    "integer",
					    "address", "bytes",	  "duration", "bandwidth",
					    "share",   "duration"};
	json_t *list = json_array();

	for (const struct column *column = table->columns; column->key; column++)
		json_array_append_new(list, json_pack("{ss so ss}", "key", column->key, "title",
						      side_text(column->title), "type",
						      types[column->type]));
	return list;
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
static json_t *table_to_json(const struct table *table)
{
	json_t *rows = json_array();

	FOR_EACH(const struct row, row, table->rows) {
		json_t *object = json_object();

		for (size_t c = 0; c < table->column_count; c++)
			json_object_set_new(object, table->columns[c].key,
					    cell_to_json(&row->cells[c], table->columns[c].type));
		if (row->is_minor)
			json_object_set_new(object, "minor", json_true());
		if (row->detail)
			json_object_set_new(object, "detail", table_to_json(row->detail));
		json_array_append_new(rows, object);
	}
	return json_pack("{so so so}", "title", side_text(table->title), "columns",
			 columns_to_json(table), "rows", rows);
}

static json_t *section_to_json(const struct section *section)
{
	json_t *tables = json_object();

	FOR_EACH(const struct table, table, section->tables)
		json_object_set_new(tables, table->key, table_to_json(table));
	return json_pack("{so so so}", "title", side_text(section->title), "notes",
			 json_list(section->notes, sentence_to_json), "tables", tables);
}

static json_t *sections_to_json(const GPtrArray *sections)
{
	json_t *object = json_object();

	FOR_EACH(const struct section, section, sections)
		json_object_set_new(object, section->key, section_to_json(section));
	return object;
}

static json_t *locations_to_json(const GArray *locations)
{
	json_t *list = json_array();

	FOR_EACH_ITEM(const struct location, at, locations) {
		json_t *object = place_to_json(at->place);

		json_object_set_new(object, "role", side_text(at->role));
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *process_index_to_json(const void *process)
{
	return json_integer(((const struct process_summary *)process)->index);
}

/* The processes are sorted by rank. */
static json_t *ranks_to_json(const GPtrArray *processes)
{
	json_t *list = json_array();
	int32_t last = -1;

	for (unsigned i = 0; i < processes->len; i++) {
		const int32_t rank = ((const struct process_summary *)processes->pdata[i])->rank;

		if (rank > last)
			json_array_append_new(list, json_integer(last = rank));
	}
	return list;
}

static json_t *finding_to_json(const void *data)
{
	const struct finding *finding = data;
	g_autoptr(GPtrArray) variables = finding_variables(finding);
	json_t *object = json_pack(
		"{ss ss so so so so}", "id", finding->id, "severity",
		severity_name(finding->severity), "variable", side_text(finding->variable), "count",
		json_amount(finding->count), "message", side_text(finding->message), "fix",
		side_text(finding->fix ?: ""));

	json_object_set_new(object, "variables", json_list(variables, sentence_to_json));
	json_object_set_new(object, "place", side_text(finding->place));
	json_object_set_new(object, "locations", locations_to_json(finding->locations));
	json_object_set_new(object, "bytes", json_amount(finding->bytes));
	json_object_set_new(object, "nanoseconds", json_amount(finding->nanoseconds));
	json_object_set_new(object, "minor", json_boolean(finding->is_minor));
	json_object_set_new(object, "ranks", ranks_to_json(finding->processes));
	json_object_set_new(object, "processes",
			    json_list(finding->processes, process_index_to_json));
	json_object_set_new(object, "phases", json_list(finding->phases, sentence_to_json));
	if (finding->mapping)
		json_object_set_new(object, "mapping",
				    json_pack("{so so}", "process",
					      process_index_to_json(finding->mapping_process), "id",
					      json_amount(finding->mapping)));
	if (finding->detail)
		json_object_set_new(object, "detail", table_to_json(finding->detail));
	json_object_set_new(object, "parts", json_list(finding->parts, finding_to_json));
	json_object_set_new(object, "effects", json_list(finding->effects, finding_to_json));
	return object;
}

static json_t *process_to_json(const void *data)
{
	const struct process_summary *process = data;

	return json_pack(
		"{so so so so so ss so so}", "label", side_text(process->label), "host",
		side_text(process->host), "pid", json_integer(process->pid), "rank",
		process->rank < 0 ? json_null() : json_integer(process->rank), "program",
		json_text_if_any(process->program), "ending", process->ending, "signal",
		process->signal ? json_integer(process->signal) : json_null(), "exit_status",
		process->exit_status < 0 ? json_null() : json_integer(process->exit_status));
}

static json_t *traffic_to_json(const struct traffic *traffic)
{
	return json_pack("{so so}", "count", json_amount(traffic->count), "bytes",
			 json_amount(traffic->bytes));
}

static json_t *totals_to_json(const struct report *report)
{
	const struct totals *totals = &report->totals;

	return json_pack("{so so so so so so so}", "events", json_amount(totals->events),
			 "processes", json_amount(totals->processes), "launches",
			 json_amount(totals->launches), "mappings", json_amount(totals->mappings),
			 "to_device", traffic_to_json(&totals->to_device), "from_device",
			 traffic_to_json(&totals->from_device), "nanoseconds",
			 json_amount(report->nanoseconds));
}

json_t *report_to_json(const struct report *report)
{
	json_t *object = json_pack("{si sb}", "schema", SCHEMA_VERSION, "complete",
				   (int)report->is_complete);

	json_object_set_new(object, "caveats", json_list(report->caveats, sentence_to_json));
	json_object_set_new(object, "command", side_text(report->command));
	json_object_set_new(object, "totals", totals_to_json(report));
	json_object_set_new(object, "findings", json_list(report->findings, finding_to_json));
	json_object_set_new(object, "suppressed", json_amount(report->suppressed));
	json_object_set_new(object, "hints", json_list(report->hints, sentence_to_json));
	json_object_set_new(object, "unchecked", json_list(report->unchecked, sentence_to_json));
	json_object_set_new(object, "processes", json_list(report->processes, process_to_json));
	json_object_set_new(object, "sections", sections_to_json(report->sections));
	return object;
}

static void write_json(const struct report *report, const struct options *options)
{
	json_auto_t *object = report_to_json(report);

	json_dumpf(object, options->output, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
	(void)fputc('\n', options->output);
}

const struct format json_format = {.name = "json", .write = write_json};
