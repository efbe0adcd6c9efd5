/* The table of mappings and the containers under it, each against a plain array. */
#include <pthread.h>

#include "src/runtime/base/pointer_map.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/range_index.h"
#include "tests/harness/random.h"
#include "tests/harness/unit.h"

#define SLOTS 2000
#define ORIGIN ((uintptr_t)1 << 32)

static struct mapping *first_set(struct mapping *const *model, ptrdiff_t from, ptrdiff_t step)
{
	for (; from >= 0 && from < SLOTS; from += step) {
		if (model[from])
			return model[from];
	}
	return NULL;
}

TEST(the_index_finds_both_neighbours)
{
	static struct mapping mappings[SLOTS];
	static struct mapping *model[SLOTS];
	static struct range_index index;

	for (size_t round = 0; round < 60000; round++) {
		const size_t key = random_below(SLOTS);
		const ptrdiff_t probe = (ptrdiff_t)random_below(SLOTS);
		/* It fills and drains by turns, so that leaves split and vanish. */
		const bool is_filling = round / 15000 % 2 == 0;

		if (is_filling && !model[key])
			range_index_insert(&index, key + 1, model[key] = &mappings[key]);
		if (!is_filling && model[key]) {
			range_index_remove(&index, key + 1);
			model[key] = NULL;
		}

		const struct neighbours found = range_index_around(&index, (uintptr_t)probe + 1);

		assert_ptr_equal(found.before, first_set(model, probe, -1));
		assert_ptr_equal(found.after, first_set(model, probe + 1, 1));
	}
}

static struct mapping *find(struct device *device, uintptr_t begin, size_t size)
{
	struct mapping *mapping = table_find(thread_self(), device, begin, size);

	if (mapping)
		lock_release(&mapping->lock);
	return mapping;
}

static struct mapping *insert(struct device *device, uintptr_t base, uintptr_t begin, size_t size)
{
	struct mapping *mapping = mapping_new(thread_self(), device, begin, size);

	mapping->base = base;
	if (table_insert(mapping))
		return mapping;
	mapping_free(thread_self(), mapping);
	return NULL;
}

static void assign(struct mapping **model, size_t first, size_t count, struct mapping *mapping)
{
	for (size_t i = 0; i < count; i++)
		model[first + i] = mapping;
}

/* A slot is 300 kB, so that ranges begin and end anywhere among the shards' megabytes. */
TEST(lookups_give_the_lowest_overlap)
{
	static struct mapping *model[SLOTS];
	static struct device device = {.number = 1};
	const size_t unit = 300000;

	for (size_t round = 0; round < 20000; round++) {
		const size_t count = 1 + random_below(random_below(20) ? 6 : SLOTS / 2);
		const size_t first = random_below(SLOTS - count);
		const uintptr_t begin = ORIGIN + first * unit;
		struct mapping *expected = first_set(model, (ptrdiff_t)first, 1);

		if (expected && expected->begin >= begin + count * unit)
			expected = NULL;
		assert_ptr_equal(find(&device, begin, count * unit), expected);

		struct mapping *added = insert(&device, begin, begin, count * unit);

		assert_true(!added == !!expected);
		if (added) {
			assign(model, first, count, added);
		} else if (expected) {
			assign(model, (expected->begin - ORIGIN) / unit,
			       (expected->end - expected->begin) / unit, NULL);
			claims_discard(thread_self(), expected);
		}
	}
}

TEST(an_empty_section_matches_from_the_base)
{
	static struct device device = {.number = 2};
	const uintptr_t far = ORIGIN + (50 << 20);

	struct mapping *mapping = insert(&device, ORIGIN, far, 32);

	assert_ptr_equal(find(&device, ORIGIN, 0), mapping);
	assert_ptr_equal(find(&device, far + 31, 0), mapping);
	assert_null(find(&device, ORIGIN, 1));
	assert_null(find(&device, ORIGIN - 1, 0));
	assert_null(find(&device, far + 32, 0));
	assert_null(find(&device, UINTPTR_MAX, 0));
}

/* Returns how often it found what was not its own. */
static void *churn(void *device)
{
	static atomic_uint arrivals;
	const uintptr_t own = ORIGIN + 8 * (uintptr_t)arrivals++;
	uintptr_t wrong = 0;

	for (size_t round = 0; round < 20000; round++) {
		const uintptr_t begin = own + round % 100 * 64;
		struct mapping *mapping = insert(device, begin, begin, 8);

		wrong += find(device, begin + 4, 2) != mapping;
		claims_discard(thread_self(), mapping);
		wrong += find(device, begin + 4, 2) != NULL;
	}
	return (void *)wrong;
}

TEST(threads_in_one_shard_see_only_their_own)
{
	static struct device device = {.number = 3};
	pthread_t threads[4];
	void *wrong;

	for (size_t i = 0; i < LENGTH(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, churn, &device), 0);
	for (size_t i = 0; i < LENGTH(threads); i++) {
		pthread_join(threads[i], &wrong);
		assert_null(wrong);
	}
}

TEST(attachments_are_found_by_any_byte)
{
	struct attachments *attachments = NULL;
	size_t count;

	for (uintptr_t i = 0; i < 100; i++)
		attachments_obtain(&attachments, ORIGIN + i * 37 % 100 * 16)->device_value++;
	assert_int_equal(attachments_obtain(&attachments, ORIGIN + 16)->device_value, 1);
	assert_int_equal(attachments_within(attachments, ORIGIN + 23, 10, &count)->pointer,
			 ORIGIN + 16);
	assert_int_equal(count, 2);
	attachments_within(attachments, ORIGIN + 24, 8, &count);
	assert_int_equal(count, 0);
	attachments_within(attachments, ORIGIN, 1600, &count);
	assert_int_equal(count, 100);
	free(attachments);
}

TEST(the_pointer_map_grows_and_forgets_a_range)
{
	static struct pointer_map map;
	static char values[SLOTS];

	for (uintptr_t key = 1; key < SLOTS; key++)
		pointer_map_put(&map, key, &values[key]);
	pointer_map_clear_range(&map, 100, 200);
	for (uintptr_t key = 0; key <= SLOTS; key++) {
		const bool is_kept = key && key < SLOTS && (key < 100 || key >= 200);

		assert_ptr_equal(pointer_map_get(&map, key), is_kept ? &values[key] : NULL);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_index_finds_both_neighbours),
		cmocka_unit_test(lookups_give_the_lowest_overlap),
		cmocka_unit_test(an_empty_section_matches_from_the_base),
		cmocka_unit_test(threads_in_one_shard_see_only_their_own),
		cmocka_unit_test(attachments_are_found_by_any_byte),
		cmocka_unit_test(the_pointer_map_grows_and_forgets_a_range),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
