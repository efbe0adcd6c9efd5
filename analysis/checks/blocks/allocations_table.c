#include "analysis/checks/blocks/allocations_table.h"

#define SHOWN_ROWS 20
#define BYTES_COLUMN 3

struct allocations {
	struct allocations_key {
		const struct site *site;
		const struct device *device;
	} key;
	uint64_t times, bytes;
};

void allocations_take(struct tally *allocations, const struct operation *operation)
{
	if (operation->kind != OPERATION_ALLOCATE || operation->purpose != PURPOSE_api ||
	    !operation->is_in_part)
		return;

	const struct allocations_key key = {operation->site, operation->device};
	struct allocations *sum = TALLY_GET(allocations, struct allocations, &key);

	sum->times++;
	sum->bytes = add_capped(sum->bytes, operation->size);
}

static struct table *own_table(struct report *report)
{
	static const struct column columns[] = {
		{"place", "allocated at", COLUMN_PLACE, MERGE_KEY},
		{"device", "device", COLUMN_INTEGER, MERGE_KEY},
		{"times", "times", COLUMN_COUNT, MERGE_SUM},
		{"bytes", "in all", COLUMN_BYTES, MERGE_SUM},
		{0},
	};

	return section_table(report_section(report, "blocks", "Device blocks"), "allocations",
			     "Allocated by routines", columns);
}

void allocations_report(struct tally *allocations, struct report *report)
{
	struct table *table = own_table(report);

	TALLY_FOR_EACH(const struct allocations, sum, allocations)
		TABLE_ADD(table, CELL_PLACE(sum->key.site), CELL_NUMBER(sum->key.device->number),
			  CELL_NUMBER(sum->times), CELL_NUMBER(sum->bytes));
	tally_clear(allocations);
}

void allocations_conclude(struct report *report)
{
	table_sort(own_table(report), BYTES_COLUMN);
	table_fold_after(own_table(report), SHOWN_ROWS);
}
