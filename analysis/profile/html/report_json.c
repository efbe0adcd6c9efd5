#include "analysis/profile/html/report_json.h"

#include <inttypes.h>

#include "analysis/profile/html/page_json.h"

/* In bytes of the page. */
enum {
	FINDINGS_ROOM = 800000,
	TABLES_ROOM = 1600000,
	DETAIL_ROOM = 20000,
	SENTENCES_ROOM = 20000,
};

static const char *const column_types[] = {
	[COLUMN_TEXT] = "text",		[COLUMN_PLACE] = "place",	  [COLUMN_COUNT] = "count",
	[COLUMN_INTEGER] = "integer",	[COLUMN_ADDRESS] = "address",	  [COLUMN_BYTES] = "bytes",
	[COLUMN_DURATION] = "duration", [COLUMN_BANDWIDTH] = "bandwidth", [COLUMN_SHARE] = "share",
};

static json_t *table_to_page_json(const struct table *table, size_t room);

static json_t *sentences_to_json(const GPtrArray *sentences)
{
	json_t *array = json_array();
	size_t room = SENTENCES_ROOM;

	for (unsigned i = 0; i < sentences->len && room; i++)
		page_append(array, page_text(sentences->pdata[i]), &room);
	return array;
}

static json_t *cell_to_json(const struct cell *cell, enum column_type type)
{
	if (cell->is_blank)
		return json_null();
	switch (type) {
	case COLUMN_TEXT:
		return page_text(cell->text);
	case COLUMN_PLACE:
		return page_text(cell->site ? cell->site->place : NULL);
	case COLUMN_INTEGER:
		return json_integer((json_int_t)cell->number);
	case COLUMN_ADDRESS:
		return json_sprintf("0x%" PRIx64, cell->number);
	default:
		return page_number(cell->number);
	}
}

static json_t *row_to_json(const struct table *table, const struct row *row)
{
	json_t *cells = json_array();

	for (size_t i = 0; i < table->column_count; i++)
		json_array_append_new(cells, cell_to_json(&row->cells[i], table->columns[i].type));
	return json_pack("{s:o, s:o*}", "cells", cells, "detail",
			 table_to_page_json(row->detail, DETAIL_ROOM));
}

/* NULL for NULL. */
static json_t *table_to_page_json(const struct table *table, size_t room)
{
	if (!table)
		return NULL;

	json_t *columns = json_array();
	json_t *rows = json_array();

	for (const struct column *column = table->columns; column->key; column++)
		json_array_append_new(columns, json_pack("[s, s?, s]", column->key, column->title,
							 column_types[column->type]));
	for (unsigned i = 0; i < table->rows->len && room; i++)
		page_append(rows, row_to_json(table, table->rows->pdata[i]), &room);
	return json_pack("{s:s?, s:s?, s:o, s:o, s:o}", "key", table->key, "title", table->title,
			 "columns", columns, "rows", rows, "total", page_number(table->rows->len));
}

static json_t *section_to_json(const struct section *section, size_t table_room)
{
	json_t *tables = json_array();

	for (unsigned i = 0; i < section->tables->len; i++)
		json_array_append_new(tables,
				      table_to_page_json(section->tables->pdata[i], table_room));
	return json_pack("{s:s, s:s, s:o, s:o}", "key", section->key, "title", section->title,
			 "notes", sentences_to_json(section->notes), "tables", tables);
}

static json_t *sections_to_json(const GPtrArray *sections)
{
	json_t *array = json_array();
	size_t table_count = 0;

	for (unsigned i = 0; i < sections->len; i++)
		table_count += ((const struct section *)sections->pdata[i])->tables->len;
	for (unsigned i = 0; i < sections->len; i++)
		json_array_append_new(array, section_to_json(sections->pdata[i],
							     TABLES_ROOM / MAX(table_count, 1)));
	return array;
}

static json_t *locations_to_json(const GArray *locations)
{
	json_t *array = json_array();
	size_t room = DETAIL_ROOM;

	for (unsigned i = 0; i < locations->len && room; i++) {
		const struct location *location = &g_array_index(locations, struct location, i);

		page_append(array,
			    json_pack("{s:o, s:o, s:o}", "place", page_text(location->place),
				      "file", page_text(location->file), "role",
				      page_text(location->role)),
			    &room);
	}
	return array;
}

static json_t *process_labels_to_json(const GPtrArray *processes)
{
	g_autoptr(GPtrArray) labels = g_ptr_array_new();

	for (unsigned i = 0; i < processes->len; i++)
		g_ptr_array_add(labels,
				(char *)((const struct process *)processes->pdata[i])->label);
	return sentences_to_json(labels);
}

static json_t *finding_to_page_json(const struct finding *finding)
{
	return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o*}", "id",
			 finding_kind_id(finding->kind), "severity",
			 severity_name(finding->severity), "place", page_text(finding->place),
			 "variable", page_text(finding->variable), "message",
			 page_text(finding->message), "fix", page_text(finding->fix), "count",
			 page_number(finding->count), "minor", finding->is_minor, "locations",
			 locations_to_json(finding->locations), "processes",
			 process_labels_to_json(finding->processes), "detail",
			 table_to_page_json(finding->detail, DETAIL_ROOM));
}

static json_t *findings_to_json(const GPtrArray *findings)
{
	json_t *array = json_array();
	size_t room = FINDINGS_ROOM;

	for (unsigned i = 0; i < findings->len && room; i++)
		page_append(array, finding_to_page_json(findings->pdata[i]), &room);
	return array;
}

static json_t *totals_to_json(const struct totals *totals)
{
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "events", page_number(totals->events),
			 "processes", page_number(totals->processes), "launches",
			 page_number(totals->launches), "mappings", page_number(totals->mappings),
			 "to_device", page_number(totals->to_device.bytes), "from_device",
			 page_number(totals->from_device.bytes));
}

static json_t *program_name(const struct run *run)
{
	if (!run->processes->len)
		return json_string("");

	const struct process *first = run->processes->pdata[0];
	g_autofree char *name = g_path_get_basename(first->program);

	return page_text(name);
}

json_t *report_to_page_json(const struct report *report)
{
	return json_pack(
		"{s:o, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "program",
		program_name(report->run), "complete", report->is_complete, "caveats",
		sentences_to_json(report->caveats), "hints", sentences_to_json(report->hints),
		"totals", totals_to_json(&report->run->totals), "findings",
		findings_to_json(report->findings), "finding_count",
		page_number(report->findings->len), "suppressed", page_number(report->suppressed),
		"sections", sections_to_json(report->sections));
}
