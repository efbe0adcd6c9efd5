/* A table of typed cells. The formats choose units, alignment and escapes. */
#ifndef OFFTRACE_REPORT_REPORT_TABLE_H
#define OFFTRACE_REPORT_REPORT_TABLE_H

#include <glib.h>
#include <stdbool.h>

#include "analysis/report/place.h"
#include "src/util/for_each.h"
#include "src/util/numbers.h"

enum column_type {
	COLUMN_TEXT,
	COLUMN_PLACE, /* "solver.c:21" in text; the path and line in JSON. */
	COLUMN_COUNT,
	COLUMN_INTEGER, /* Signed, and a name more than an amount: a device, a thread, a line. */
	COLUMN_ADDRESS,
	COLUMN_BYTES,
	COLUMN_DURATION,  /* Nanoseconds. */
	COLUMN_BANDWIDTH, /* Bytes a second. */
	COLUMN_SHARE,	  /* Of a whole, in millionths. */
	COLUMN_TIME,	  /* Since the epoch; in a concluded report, a duration since its start. */
};

/*
 * Where any column has another rule than MERGE_KEY, rows that agree in all the MERGE_KEY columns
 * become one. So each process adds its own rows, and the table shows the job's.
 */
enum column_merge {
	MERGE_KEY,
	MERGE_SUM,
	MERGE_MAX,
	MERGE_MIN,
	MERGE_FIRST, /* Also for a cell that is computed once all rows are in. */
};

struct column {
	const char *key;   /* In JSON, where it is a released name. */
	const char *title; /* NULL keeps the column out of the text format. */
	enum column_type type;
	enum column_merge merge;
};

struct cell {
	uint64_t number;
	/* The table keeps copies of these two. */
	const char *text;
	const struct place *place;
	bool is_blank; /* Nothing in text, null in JSON. */
};

#define CELL_NUMBER(value) ((struct cell){.number = (uint64_t)(value)})
#define CELL_TEXT(value) ((struct cell){.text = (value)})
#define CELL_BLANK ((struct cell){.is_blank = true})

struct row {
	bool is_minor;	      /* The text format folds it away without --all. */
	struct table *detail; /* Shown under the row, which owns it; or NULL. */
	struct cell cells[];
};

struct table {
	const char *key, *title; /* As a column's; a detail needs no title. */
	const struct column *columns;
	size_t column_count;
	GPtrArray *rows;
	GHashTable *rows_by_key;
};

/* The arguments are constants. A column without a key ends `columns`. */
struct table *table_new(const char *key, const char *title, const struct column *columns);
void table_free(struct table *table);

/* One cell for each column. Returns the new row, or the one that it was merged into. */
struct row *table_add_row(struct table *table, const struct cell *cells);
#define TABLE_ADD(table, ...) table_add_row(table, (const struct cell[]){__VA_ARGS__})

/* Largest number first; equal rows keep their order. */
void table_sort(struct table *table, size_t column);

/* These two take NULL. */
void table_rebase_times(struct table *table, uint64_t start);

/* Makes every row after the first `count` minor. */
void table_fold_after(struct table *table, size_t count);

#endif
