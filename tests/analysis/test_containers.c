#include "tests/analysis/script.h"

#include "analysis/util/tally.h"
#include "analysis/util/words.h"

static void id_map_agrees_with_an_array(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	void *expected[512] = {NULL};
	struct id_map map = {0};

	for (uintptr_t turn = 1; turn < 100000; turn++) {
		const uint64_t id = g_rand_int_range(random, 0, G_N_ELEMENTS(expected));

		assert_ptr_equal(id_map_get(&map, id << 28), expected[id]);
		expected[id] = g_rand_boolean(random) ? (void *)turn : NULL;
		if (expected[id])
			id_map_set(&map, id << 28, expected[id]);
		else
			id_map_remove(&map, id << 28);
	}
	id_map_clear(&map, NULL);
}

static void tally_keeps_records_apart_and_in_order(G_GNUC_UNUSED void **state)
{
	struct record {
		struct key {
			uint64_t a, b;
		} key;
		unsigned times;
	};
	struct tally tally = {0};

	for (uint64_t turn = 0; turn < 3000; turn++)
		TALLY_GET(&tally, struct record, (&(struct key){turn % 10, turn % 1000 / 10}))
			->times++;
	assert_int_equal(tally_count(&tally), 1000);
	for (size_t i = 0; i < 1000; i++) {
		const struct record *record = tally_at(&tally, i);

		assert_int_equal(record->key.a + 10 * record->key.b, i);
		assert_int_equal(record->times, 3);
	}
	assert_null(tally_find(&tally, &(struct key){10, 0}, sizeof(struct key)));
	tally_clear(&tally);
}

static void counts_have_separators_and_plurals(G_GNUC_UNUSED void **state)
{
	assert_string_equal(COUNT_TEXT(1, "kernel"), "1 kernel");
	assert_string_equal(COUNT_TEXT(1002003, "kernel"), "1,002,003 kernels");
	assert_string_equal(COUNT_TEXT(UINT64_MAX, NULL), "18,446,744,073,709,551,615");
}

static void rows_with_one_key_merge(G_GNUC_UNUSED void **state)
{
	static const struct column columns[] = {
		{"name", "", COLUMN_TEXT, MERGE_KEY},
		{"sum", "", COLUMN_COUNT, MERGE_SUM},
		{"most", "", COLUMN_COUNT, MERGE_MAX},
		{"least", "", COLUMN_COUNT, MERGE_MIN},
		{0},
	};
	struct table *table = table_new("test", NULL, columns);

	TABLE_ADD(table, CELL_TEXT("b"), CELL_NUMBER(5), CELL_NUMBER(5), CELL_NUMBER(5));
	TABLE_ADD(table, CELL_TEXT("a"), CELL_NUMBER(UINT64_MAX), CELL_NUMBER(7), CELL_BLANK);
	TABLE_ADD(table, CELL_TEXT("a"), CELL_NUMBER(2), CELL_NUMBER(2), CELL_NUMBER(2));
	table_sort(table, 1);

	const struct row *row = table->rows->pdata[0];

	assert_int_equal(table->rows->len, 2);
	assert_string_equal(row->cells[0].text, "a");
	assert_int_equal(row->cells[1].number, UINT64_MAX);
	assert_int_equal(row->cells[2].number, 7);
	assert_int_equal(row->cells[3].number, 2);
	table_free(table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(id_map_agrees_with_an_array),
		cmocka_unit_test(tally_keeps_records_apart_and_in_order),
		cmocka_unit_test(counts_have_separators_and_plurals),
		cmocka_unit_test(rows_with_one_key_merge),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
