#include "analysis/report/report_table.h"

#include <inttypes.h>
#include <string.h>

struct table *table_new(const char *key, const char *title, const struct column *columns)
{
	struct table *table = g_new0(struct table, 1);

	*table = (struct table){key, title, columns, .rows = g_ptr_array_new()};
	for (; columns->key; columns++) {
		table->column_count++;
		if (columns->merge != MERGE_KEY && !table->rows_by_key)
			table->rows_by_key =
				g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	}
	return table;
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
void table_free(struct table *table)
{
	if (!table)
		return;
	FOR_EACH(struct row, row, table->rows) {
		for (size_t column = 0; column < table->column_count; column++) {
			g_free((char *)row->cells[column].text);
			g_free((struct place *)row->cells[column].place);
		}
		table_free(row->detail);
		g_free(row);
	}
	g_ptr_array_unref(table->rows);
	g_clear_pointer(&table->rows_by_key, g_hash_table_unref);
	g_free(table);
}

static char *row_key(const struct table *table, const struct cell *cells)
{
	GString *key = g_string_new(NULL);

	for (size_t i = 0; i < table->column_count; i++) {
		const struct cell *cell = &cells[i];

		if (table->columns[i].merge != MERGE_KEY)
			continue;
		g_string_append_printf(key, "\n%" PRIu64 " %d %s", cell->number, cell->is_blank,
				       cell->text ?: "");
		if (cell->place)
			place_append_key(cell->place, key);
	}
	return g_string_free(key, false);
}

static void merge_cell(struct cell *cell, const struct cell *other, enum column_merge rule)
{
	if (other->is_blank || rule == MERGE_KEY || rule == MERGE_FIRST)
		return;
	if (cell->is_blank)
		cell->number = other->number;
	else if (rule == MERGE_SUM)
		cell->number = add_capped(cell->number, other->number);
	else if (rule == MERGE_MAX)
		cell->number = MAX(cell->number, other->number);
	else
		cell->number = MIN(cell->number, other->number);
	cell->is_blank = false;
}

static struct row *append_row(struct table *table, const struct cell *cells)
{
	struct row *row = g_malloc0(sizeof(*row) + table->column_count * sizeof(*cells));

	for (size_t i = 0; i < table->column_count; i++) {
		row->cells[i] = cells[i];
		row->cells[i].text = g_strdup(cells[i].text);
		row->cells[i].place = place_copy(cells[i].place);
	}
	g_ptr_array_add(table->rows, row);
	return row;
}

struct row *table_add_row(struct table *table, const struct cell *cells)
{
	if (!table->rows_by_key)
		return append_row(table, cells);

	g_autofree char *key = row_key(table, cells);
	struct row *row = g_hash_table_lookup(table->rows_by_key, key);

	if (!row) {
		row = append_row(table, cells);
		g_hash_table_insert(table->rows_by_key, g_steal_pointer(&key), row);
		return row;
	}
	for (size_t i = 0; i < table->column_count; i++)
		merge_cell(&row->cells[i], &cells[i], table->columns[i].merge);
	return row;
}

static int compare_rows(const void *a, const void *b, void *column)
{
	const uint64_t first = (*(struct row *const *)a)->cells[*(size_t *)column].number;
	const uint64_t second = (*(struct row *const *)b)->cells[*(size_t *)column].number;

	return COMPARE(second, first);
}

void table_sort(struct table *table, size_t column)
{
	g_ptr_array_sort_with_data(table->rows, compare_rows, &column);
}

void table_fold_after(struct table *table, size_t count)
{
	for (size_t i = count; table && i < table->rows->len; i++)
		((struct row *)table->rows->pdata[i])->is_minor = true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
void table_rebase_times(struct table *table, uint64_t start)
{
	if (!table)
		return;
	FOR_EACH(struct row, row, table->rows) {
		for (size_t i = 0; i < table->column_count; i++)
			if (table->columns[i].type == COLUMN_TIME)
				row->cells[i].number -= MIN(row->cells[i].number, start);
		table_rebase_times(row->detail, start);
	}
}
