#include "analysis/checks/transfers/ranks.h"

#include "analysis/checks/transfers/cost_tables.h"

#define MOST_SHOWN_RANKS 8

enum {
	RANK_RANK,
	RANK_HOST,
	RANK_TIME,
	RANK_KERNELS,
	RANK_COPIES
};

static const struct column rank_columns[] = {
	{"rank", "rank", COLUMN_INTEGER, MERGE_KEY},
	{"host", "host", COLUMN_TEXT, MERGE_FIRST},
	{"time_ns", "offloading", COLUMN_DURATION, MERGE_SUM},
	{"kernels_ns", "kernels", COLUMN_DURATION, MERGE_SUM},
	{"copies_ns", "copies", COLUMN_DURATION, MERGE_SUM},
	{"launches", "launches", COLUMN_COUNT, MERGE_SUM},
	{"bytes", "bytes copied", COLUMN_BYTES, MERGE_SUM},
	{0},
};

static const struct column imbalance_columns[] = {
	{"part", "spent in", COLUMN_TEXT, MERGE_KEY},
	{"least_ns", "least", COLUMN_DURATION, MERGE_KEY},
	{"mean_ns", "mean", COLUMN_DURATION, MERGE_KEY},
	{"most_ns", "most", COLUMN_DURATION, MERGE_KEY},
	{"rank", "on rank", COLUMN_INTEGER, MERGE_KEY},
	{"above_mean", "above the mean", COLUMN_SHARE, MERGE_KEY},
	{0},
};

static struct table *ranks_table(struct section *section)
{
	return section_table(section, "ranks", "Ranks", rank_columns);
}

void ranks_add_process(struct section *section, const struct process *process,
		       const struct costs *costs)
{
	if (process->rank >= 0)
		TABLE_ADD(ranks_table(section), CELL_NUMBER(process->rank),
			  CELL_TEXT(process->host), CELL_NUMBER(costs->in_constructs),
			  CELL_NUMBER(costs->in_kernels), CELL_NUMBER(costs->in_copies),
			  CELL_NUMBER(costs->launches), CELL_NUMBER(costs->copied_bytes));
}

static void add_imbalance(struct table *imbalance, const struct table *ranks, size_t column)
{
	const struct row *busiest = ranks->rows->pdata[0];
	uint64_t least = UINT64_MAX;
	uint64_t sum = 0;

	FOR_EACH(const struct row, row, ranks->rows) {
		least = MIN(least, row->cells[column].number);
		sum = add_capped(sum, row->cells[column].number);
		if (row->cells[column].number > busiest->cells[column].number)
			busiest = row;
	}

	const uint64_t most = busiest->cells[column].number;
	const uint64_t mean = ratio_in(sum, ranks->rows->len, 1);

	if (most)
		TABLE_ADD(imbalance, CELL_TEXT(rank_columns[column].title), CELL_NUMBER(least),
			  CELL_NUMBER(mean), CELL_NUMBER(most), busiest->cells[RANK_RANK],
			  CELL_NUMBER(ratio_in(most - mean, mean, SHARE_UNIT)));
}

void ranks_finish(struct section *section)
{
	struct table *ranks = ranks_table(section);
	struct table *imbalance =
		section_table(section, "imbalance", "Imbalance among ranks", imbalance_columns);

	table_sort(ranks, RANK_TIME);
	table_fold_after(ranks, MOST_SHOWN_RANKS);
	for (size_t column = RANK_TIME; column <= RANK_COPIES && ranks->rows->len > 1; column++)
		add_imbalance(imbalance, ranks, column);
}
