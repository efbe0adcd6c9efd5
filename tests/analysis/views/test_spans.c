/* Whatever is added to a span set, it keeps to its budget and loses no count, time or byte. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "analysis/views/picture/spans.h"

enum {
	BUDGET = 400,
	LANES = 5,
	ADDED = 50000,
	SEEDS = 4
};

static struct span lane_sum(const struct span_lane *lane)
{
	struct span sum = {0};

	for (unsigned i = 0; i < lane->spans->len; i++) {
		const struct span *span = &g_array_index(lane->spans, struct span, i);

		sum.count += span->count;
		sum.busy += span->busy;
		sum.bytes += span->bytes;
	}
	return sum;
}

static void add(struct span_set *set, struct span_lane *lane, uint64_t start, uint64_t duration,
		uint64_t bytes)
{
	span_set_add(set, lane, &(struct span){start, start + duration, duration, 1, bytes, 1});
}

static void check_sums(guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct span_set set = {.budget = BUDGET};
	struct span_lane *lanes[LANES];
	struct span expected[LANES] = {0};
	uint64_t now = 1 << 30;

	for (size_t i = 0; i < LANES; i++)
		lanes[i] = span_set_add_lane(&set, SPANS_OF_WORK);
	for (size_t i = 0; i < ADDED; i++) {
		const int lane = g_rand_int_range(random, 0, LANES);
		const uint64_t duration = 1U << g_rand_int_range(random, 0, 8 * seed - 2);

		now += g_rand_int_range(random, 0, 1000);
		add(&set, lanes[lane], now - duration, duration, i);
		expected[lane].count++;
		expected[lane].busy += duration;
		expected[lane].bytes += i;
		assert_in_range(set.count, 1, BUDGET);
	}
	for (size_t i = 0; i < LANES; i++) {
		assert_int_equal(lane_sum(lanes[i]).count, expected[i].count);
		assert_int_equal(lane_sum(lanes[i]).busy, expected[i].busy);
		assert_int_equal(lane_sum(lanes[i]).bytes, expected[i].bytes);
	}
	span_set_clear(&set);
}

static void test_sums_survive_any_crowd(void **state)
{
	(void)state;
	for (guint32 seed = 1; seed <= SEEDS; seed++)
		check_sums(seed);
}

static void test_a_long_span_stays_exact_beside_a_crowd(void **state)
{
	struct span_set set = {.budget = BUDGET};
	struct span_lane *lane = span_set_add_lane(&set, SPANS_OF_WORK);

	(void)state;
	add(&set, lane, 3, 1000000, 9);
	assert_int_equal(span_set_grain(&set), 0);
	for (uint64_t i = 0; i < ADDED; i++)
		add(&set, lane, 1000003 + 10 * i, 5, 1);

	const struct span *first = &g_array_index(lane->spans, struct span, 0);

	assert_true(span_set_grain(&set) > 0);
	assert_int_equal(first->end, 1000003);
	assert_int_equal(first->count, 1);
	span_set_clear(&set);
}

static void test_levels_keep_their_peak(void **state)
{
	struct span_set set = {.budget = BUDGET};
	struct span_lane *lane = span_set_add_lane(&set, SPANS_OF_LEVELS);
	uint64_t peak = 0;

	(void)state;
	for (uint64_t i = 0; i < ADDED; i++)
		add(&set, lane, 10 * i, 10, i == 777 ? 5000 : i % 7);
	for (unsigned i = 0; i < lane->spans->len; i++)
		peak = MAX(peak, g_array_index(lane->spans, struct span, i).bytes);
	assert_int_equal(peak, 5000);
	span_set_clear(&set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_sums_survive_any_crowd),
		cmocka_unit_test(test_a_long_span_stays_exact_beside_a_crowd),
		cmocka_unit_test(test_levels_keep_their_peak),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
