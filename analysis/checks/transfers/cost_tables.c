#include "analysis/checks/transfers/cost_tables.h"

#include "analysis/checks/transfers/waste.h"

/* However even the rows are, the text shows no more. */
#define MOST_SHOWN_ROWS 20

enum {
	TIME_PART,
	TIME_TIME
};

static const struct column time_columns[] = {
	{"part", "spent in", COLUMN_TEXT, MERGE_KEY},
	{"time_ns", "time", COLUMN_DURATION, MERGE_SUM},
	{"share", "share", COLUMN_SHARE, MERGE_FIRST},
	{0},
};

/* The table of devices has the columns of the table of copies from COPY_DEVICE on. */
enum {
	COPY_VARIABLE,
	COPY_PLACE,
	COPY_DEVICE
};
enum {
	TRAFFIC_DEVICE,
	TRAFFIC_DIRECTION,
	TRAFFIC_COUNT,
	TRAFFIC_BYTES,
	TRAFFIC_TIME,
	TRAFFIC_RATE
};

static const struct column copy_columns[] = {
	{"variable", "variable", COLUMN_TEXT, MERGE_KEY},
	{"place", "at", COLUMN_PLACE, MERGE_KEY},
	{"device", "device", COLUMN_INTEGER, MERGE_KEY},
	{"direction", "direction", COLUMN_TEXT, MERGE_KEY},
	{"count", "count", COLUMN_COUNT, MERGE_SUM},
	{"bytes", "bytes", COLUMN_BYTES, MERGE_SUM},
	{"time_ns", "time", COLUMN_DURATION, MERGE_SUM},
	{"bytes_per_second", "bandwidth", COLUMN_BANDWIDTH, MERGE_FIRST},
	{"smallest_bytes", NULL, COLUMN_BYTES, MERGE_MIN},
	{"largest_bytes", NULL, COLUMN_BYTES, MERGE_MAX},
	{"estimated", "estimated", COLUMN_COUNT, MERGE_SUM},
	{0},
};

enum {
	SIZE_FROM,
	SIZE_BELOW,
	SIZE_COUNT
};

static const struct column size_columns[] = {
	{"from_bytes", "size from", COLUMN_BYTES, MERGE_KEY},
	{"below_bytes", "to under", COLUMN_BYTES, MERGE_KEY},
	{"count", "copies", COLUMN_COUNT, MERGE_SUM},
	{"share", "share", COLUMN_SHARE, MERGE_FIRST},
	{0},
};

enum {
	KERNEL_COUNT = 3,
	KERNEL_TIME,
	KERNEL_MEAN
};

static const struct column kernel_columns[] = {
	{"kernel", "kernel", COLUMN_TEXT, MERGE_KEY},
	{"place", "at", COLUMN_PLACE, MERGE_KEY},
	{"device", "device", COLUMN_INTEGER, MERGE_KEY},
	{"count", "launches", COLUMN_COUNT, MERGE_SUM},
	{"time_ns", "time", COLUMN_DURATION, MERGE_SUM},
	{"mean_ns", "mean", COLUMN_DURATION, MERGE_FIRST},
	{"shortest_ns", "shortest", COLUMN_DURATION, MERGE_MIN},
	{"longest_ns", "longest", COLUMN_DURATION, MERGE_MAX},
	{"teams", "teams", COLUMN_COUNT, MERGE_MAX},
	{"threads", "threads", COLUMN_COUNT, MERGE_MAX},
	{"estimated", "estimated", COLUMN_COUNT, MERGE_SUM},
	{0},
};

struct tables {
	struct table *time, *devices, *copies, *kernels;
};

static struct tables tables_of(struct section *section)
{
	struct tables tables;

	tables.time = section_table(section, "time", "Time in offloading", time_columns);
	tables.devices =
		section_table(section, "devices", "Copies by device", copy_columns + COPY_DEVICE);
	tables.copies =
		section_table(section, "copies", "Copies by variable and line", copy_columns);
	tables.kernels = section_table(section, "kernels", "Kernels", kernel_columns);
	return tables;
}

uint64_t ratio_in(uint64_t part, uint64_t whole, uint64_t unit)
{
	const unsigned __int128 ratio = whole ? (unsigned __int128)part * unit / whole : 0;

	return MIN(ratio, INT64_MAX);
}

static void add_time(struct table *table, const struct costs *costs)
{
	const struct {
		const char *name;
		uint64_t nanoseconds;
	} parts[] = {
		{"kernels", costs->in_kernels},	      {"copies", costs->in_copies},
		{"allocation", costs->in_allocation}, {"initialization", costs->in_initialization},
		{"runtime", costs_in_runtime(costs)},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		TABLE_ADD(table, CELL_TEXT(parts[i].name), CELL_NUMBER(parts[i].nanoseconds),
			  CELL_NUMBER(0));
}

static void add_sizes(struct row *row, const struct copy_costs *copies)
{
	if (!row->detail)
		row->detail = table_new("sizes", NULL, size_columns);
	for (unsigned power = 0; power < SIZE_CLASSES; power++) {
		const uint64_t from = (uint64_t)1 << power;

		if (copies->sizes[power])
			TABLE_ADD(row->detail, CELL_NUMBER(from),
				  CELL_NUMBER(add_capped(from, from)),
				  CELL_NUMBER(copies->sizes[power]), CELL_NUMBER(0));
	}
}

static void add_copies(const struct tables *tables, const struct copy_costs *copies)
{
	const struct cell cells[] = {
		CELL_TEXT(process_title(copies->key.site->process,
					variable_name(copies->key.variable))),
		CELL_PLACE(copies->key.site),
		CELL_NUMBER(copies->key.device->number),
		CELL_TEXT(ENUM_LABEL(direction, copies->key.direction)),
		CELL_NUMBER(copies->count),
		CELL_NUMBER(copies->bytes),
		CELL_NUMBER(copies->nanoseconds),
		CELL_NUMBER(0),
		CELL_NUMBER(copies->smallest),
		CELL_NUMBER(copies->largest),
		copies->estimates ? CELL_NUMBER(copies->estimates) : CELL_BLANK,
	};

	add_sizes(table_add_row(tables->copies, cells), copies);
	add_sizes(table_add_row(tables->devices, cells + COPY_DEVICE), copies);
}

static void add_kernel(struct table *table, const struct kernel_costs *kernel)
{
	TABLE_ADD(table, CELL_TEXT(kernel->key.kernel->name), CELL_PLACE(kernel->key.site),
		  CELL_NUMBER(kernel->key.device->number), CELL_NUMBER(kernel->count),
		  CELL_NUMBER(kernel->nanoseconds), CELL_NUMBER(0), CELL_NUMBER(kernel->shortest),
		  CELL_NUMBER(kernel->longest),
		  kernel->teams ? CELL_NUMBER(kernel->teams) : CELL_BLANK,
		  kernel->threads ? CELL_NUMBER(kernel->threads) : CELL_BLANK,
		  kernel->estimates ? CELL_NUMBER(kernel->estimates) : CELL_BLANK);
}

void cost_tables_add_process(struct section *section, const struct costs *costs)
{
	const struct tables tables = tables_of(section);

	if (costs->in_constructs)
		add_time(tables.time, costs);
	TALLY_FOR_EACH(const struct copy_costs, copies, &costs->copies)
		add_copies(&tables, copies);
	TALLY_FOR_EACH(const struct kernel_costs, kernel, &costs->kernels)
		add_kernel(tables.kernels, kernel);
}

static uint64_t column_sum(const struct table *table, size_t column)
{
	uint64_t sum = 0;

	FOR_EACH(struct row, row, table->rows)
		sum = add_capped(sum, row->cells[column].number);
	return sum;
}

/* Into the column that follows. */
static void fill_shares(struct table *table, size_t column)
{
	const uint64_t whole = column_sum(table, column);

	FOR_EACH(struct row, row, table->rows) {
		struct cell *cells = row->cells;

		cells[column + 1].number = ratio_in(cells[column].number, whole, SHARE_UNIT);
	}
}

/* `first` is the column of the device. */
static void finish_traffic(struct table *table, size_t first)
{
	FOR_EACH(struct row, row, table->rows) {
		struct cell *cells = row->cells + first;

		cells[TRAFFIC_RATE].number = ratio_in(cells[TRAFFIC_BYTES].number,
						      cells[TRAFFIC_TIME].number, 1000000000);
		fill_shares(row->detail, SIZE_COUNT);
		table_sort(row->detail, SIZE_FROM);
		if (row->detail->rows->len == 1) /* It says no more than the row does. */
			table_fold_after(row->detail, 0);
	}
	table_sort(table, first + TRAFFIC_TIME);
}

/* A row is small if it is under 1% of the table in both columns. */
static void fold_small_rows(struct table *table, size_t one, size_t other)
{
	const uint64_t wholes[] = {column_sum(table, one), column_sum(table, other)};

	FOR_EACH(struct row, row, table->rows)
		row->is_minor = is_under_one_percent(row->cells[one].number, wholes[0]) &&
				is_under_one_percent(row->cells[other].number, wholes[1]);
	table_fold_after(table, MOST_SHOWN_ROWS);
}

static void finish_kernels(struct table *table)
{
	FOR_EACH(struct row, row, table->rows) {
		struct cell *cells = row->cells;

		cells[KERNEL_MEAN].number =
			ratio_in(cells[KERNEL_TIME].number, cells[KERNEL_COUNT].number, 1);
	}
	table_sort(table, KERNEL_TIME);
	fold_small_rows(table, KERNEL_TIME, KERNEL_TIME);
}

void cost_tables_finish(struct section *section)
{
	const struct tables tables = tables_of(section);

	fill_shares(tables.time, TIME_TIME);
	finish_traffic(tables.devices, 0);
	finish_traffic(tables.copies, COPY_DEVICE);
	fold_small_rows(tables.copies, COPY_DEVICE + TRAFFIC_BYTES, COPY_DEVICE + TRAFFIC_TIME);
	finish_kernels(tables.kernels);
}
