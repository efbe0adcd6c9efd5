/* Tables of fixed size: one never invents a key, and the other never misses an overlap. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "analysis/checks/transfers/recent.h"
#include "analysis/checks/transfers/touched.h"

/* Shows it the keys from `first` on, and returns how many of them it knew. */
static uint64_t show_keys(struct recent *recent, uint64_t first, uint64_t count)
{
	static struct site_clause clause;
	uint64_t known = 0;

	for (uint64_t key = first; key < first + count; key++) {
		struct sighting *sighting = recent_get(recent, &key, sizeof(key));

		assert_int_equal(sighting->value, sighting->clause ? key : 0);
		known += sighting->clause != NULL;
		sighting->clause = &clause;
		sighting->value = key;
	}
	return known;
}

static void test_it_forgets_nothing_while_it_has_room(void **state)
{
	struct recent recent = {0};

	(void)state;
	assert_int_equal(show_keys(&recent, 0, 10000), 0);
	assert_int_equal(show_keys(&recent, 0, 10000), 10000);
	assert_int_equal(recent.forgotten, 0);
	recent_clear(&recent);
}

static void test_a_flood_is_counted_and_later_repeats_are_seen(void **state)
{
	const uint64_t flood = 8 * RECENT_CAPACITY;
	struct recent recent = {0};

	(void)state;
	assert_int_equal(show_keys(&recent, 0, flood), 0);
	assert_int_equal(recent.forgotten, flood - RECENT_CAPACITY);
	assert_int_equal(show_keys(&recent, flood, 100), 0);
	assert_in_range(show_keys(&recent, flood, 100), 95, 100);
	recent_clear(&recent);
}

static void test_a_loop_that_is_a_little_too_long_is_still_seen(void **state)
{
	const uint64_t loop = RECENT_CAPACITY + RECENT_CAPACITY / 8;
	struct recent recent = {0};

	(void)state;
	show_keys(&recent, 0, loop);
	assert_in_range(show_keys(&recent, 0, loop), loop / 2, RECENT_CAPACITY);
	recent_clear(&recent);
}

static void test_only_a_forgotten_range_is_taken_to_overlap(void **state)
{
	static struct touched touched;
	const struct touch table = {.start = 0, .size = 8, .time = 1};
	uint64_t time = 1;

	(void)state;
	for (uint64_t i = 0; i < (uint64_t)3 * TOUCHED_CAPACITY; i++)
		touched_add(&touched, (struct touch){8 + i % TOUCHED_CAPACITY, 1, ++time});
	assert_false(touched_overlaps(&touched, table));
	assert_true(touched_overlaps(&touched, (struct touch){0, 9, 1}));
	assert_false(touched_crosses(&touched, (struct touch){0, 9, 1}));
	touched_add(&touched, (struct touch){8, 2, ++time});
	assert_true(touched_overlaps(&touched, table));
	assert_false(touched_overlaps(&touched, (struct touch){0, 8, time - 1}));
	assert_true(touched_crosses(&touched, (struct touch){0, 9, time - 1}));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_only_a_forgotten_range_is_taken_to_overlap),
		cmocka_unit_test(test_it_forgets_nothing_while_it_has_room),
		cmocka_unit_test(test_a_flood_is_counted_and_later_repeats_are_seen),
		cmocka_unit_test(test_a_loop_that_is_a_little_too_long_is_still_seen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
