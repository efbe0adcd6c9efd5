#include "src/runtime/observers/info_tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/runtime/device/devices.h"
#include "src/runtime/mapping/mapping.h"
#include "src/runtime/observers/output.h"
#include "src/util/numbers.h"

/* A copy, so that nothing is printed under a mapping's lock. */
struct rows {
	struct event_mapping_state *list;
	size_t count;
};

static void collect_row(const struct mapping *mapping, void *context)
{
	struct rows *rows = context;

	rows->list = must_resize(rows->list, rows->count + 1, sizeof(*rows->list));
	rows->list[rows->count++] = mapping_state(mapping, STATE_listener);
}

static int compare_rows(const void *left, const void *right)
{
	const struct event_mapping_state *a = left, *b = right;

	return COMPARE(a->device, b->device) ?: COMPARE(a->host, b->host);
}

static void add_or_unknown(struct text *text, const char *string)
{
	text_add_escaped(text, *string ? string : "unknown");
}

void tables_add_place(struct text *text, const struct site *site)
{
	add_or_unknown(text, basename(site->file));
	text_add(text, ":%" PRIu32 ":%" PRIu32, site->line, site->column);
}

void tables_add_name(struct text *text, const struct event_mapping_state *row)
{
	const struct entry *global = row->entry ? registry_entry_by_id(row->entry) : NULL;

	add_or_unknown(text, global ? global->name : site_by_id(row->variable)->name);
}

void tables_add_count(struct text *text, const struct event_mapping_state *row)
{
	if (row->kind == MAPPING_global || row->kind == MAPPING_associated)
		text_add(text, "INF");
	else
		text_add(text, "%" PRIu32, row->count);
}

static void print_row(const struct event_mapping_state *row, void (*print)(struct text *line))
{
	struct text line = OUTPUT_LINE, count = TEXT_ON_STACK(16);

	tables_add_count(&count, row);
	text_add(&line,
		 INFO_PREFIX "0x%016" PRIxPTR " 0x%016" PRIxPTR " %-8" PRIu64 " %-11s %-12" PRIu32
			     " ",
		 row->device, row->host, row->device_address, row->size, count.bytes, row->hold);
	tables_add_name(&line, row);
	text_add(&line, " at ");
	tables_add_place(&line, site_by_id(row->variable));
	print(&line);
}

/* Without `after`, it is the heading of an empty table. */
static void print_heading(int32_t device, const struct site *after,
			  void (*print)(struct text *line))
{
	struct text title = OUTPUT_LINE, columns = TEXT_ON_STACK(160);

	text_add(&title, INFO_PREFIX "OpenMP Host-Device pointer mappings ", device);
	if (!after) {
		text_add(&title, "table empty");
		print(&title);
		return;
	}
	text_add(&title, "after block at ");
	tables_add_place(&title, after);
	text_add(&title, ":");
	print(&title);
	text_add(&columns, INFO_PREFIX "%-18s %-18s Size (B) DynRefCount HoldRefCount Declaration",
		 device, "Host Ptr", "Target Ptr");
	print(&columns);
}

void tables_print(const struct site *after, void (*print)(struct text *line))
{
	struct rows rows = {must_allocate(1, sizeof(*rows.list)), 0};

	mappings_visit(collect_row, &rows);
	qsort(rows.list, rows.count, sizeof(*rows.list), compare_rows);

	const struct event_mapping_state *row = rows.list, *end = row + rows.count;

	for (int32_t device = 0; device_by_number(device); device++) {
		print_heading(device, row < end && row->device == device ? after : NULL, print);
		for (; row < end && row->device == device; row++)
			print_row(row, print);
	}
	free(rows.list);
}
