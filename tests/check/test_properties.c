/* Marks, poison and the heap's index, each against a plain model on seeded random input. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "src/check/base/byte_marks.h"
#include "src/check/base/poison.h"
#include "src/check/preload/heap_index.h"

#define ROUNDS 5000
#define SIZE 700

void *must_allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		abort();
	return memory;
}

static size_t below(size_t limit)
{
	static unsigned short seed[3] = {1, 2, 3};

	return (size_t)nrand48(seed) % limit;
}

static struct range random_range(size_t size)
{
	size_t begin = below(size + 1);

	return range_at(begin, below(size - begin + 1) >> below(6));
}

static void assert_span(struct range span, const bool *model, struct range range)
{
	while (range_size(range) && !model[range.begin])
		range.begin++;
	while (range_size(range) && !model[range.end - 1])
		range.end--;
	assert_int_equal(range_size(span), range_size(range));
	if (range_size(range))
		assert_int_equal(span.begin, range.begin);
}

static void marks_agree_with_booleans(void **state)
{
	struct marks marks = {.size = SIZE};
	bool model[SIZE] = {0};

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct range changed = random_range(SIZE);
		struct range asked = random_range(SIZE);
		bool sets = !below(3);

		(sets ? marks_set : marks_clear)(&marks, changed);
		memset(model + changed.begin, sets, range_size(changed));
		assert_span(marks_span(&marks, asked), model, asked);
	}
	marks_free(&marks);
}

static void assert_survey(const char *bytes, const bool *model, size_t size)
{
	struct poison_survey survey = poison_survey(bytes, size);
	size_t total = 0, runs = 0, run = 0, longest = 0;

	for (size_t at = 0; at < size; at++) {
		run = model[at] ? run + 1 : 0;
		total += model[at];
		runs += run == 1;
		longest = larger(longest, run);
	}
	assert_int_equal(survey.bytes, total);
	assert_int_equal(survey.runs, runs);
	assert_int_equal(range_size(survey.longest), longest);
	assert_span(survey.span, model, range_at(0, size));
	assert_span(poison_span(bytes, size), model, range_at(0, size));
}

static void poison_is_found_wherever_it_is_left(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		char bytes[SIZE];
		bool model[SIZE] = {0};
		size_t size = below(SIZE);

		poison_fill(bytes, size, below(POISON_TAGS));
		memset(model, true, round_down(size, POISON_WORD));
		for (size_t writes = below(12); writes; writes--) {
			struct range words = random_range(size / POISON_WORD);

			memset(bytes + POISON_WORD * words.begin, 1,
			       POISON_WORD * range_size(words));
			memset(model + POISON_WORD * words.begin, 0,
			       POISON_WORD * range_size(words));
		}
		assert_survey(bytes, model, size);
	}
}

static void poison_keeps_its_tag_through_arithmetic(void **state)
{
	volatile double numbers[2];
	volatile float single;

	(void)state;
	poison_fill((void *)numbers, sizeof(numbers), 41);
	poison_fill((void *)&single, sizeof(single), 7);
	numbers[1] = 2 * numbers[0] + 1;
	single = 2 * single + 1;
	assert_int_equal(poison_survey((const char *)numbers, sizeof(numbers)).bytes, 16);
	assert_int_equal(poison_tag_at((const void *)&numbers[1]), 41);
	assert_int_equal(poison_tag_at((const void *)&single), 7);
}

static size_t capacity_of(struct heap_block block)
{
	return round_up(block.size + 8, 16) - 8;
}

static void heap_blocks_are_found_from_inside(void **state)
{
	static struct heap_block blocks[ROUNDS];
	uintptr_t next = (uintptr_t)0x5555 << 32;
	struct heap_block found;

	(void)state;
	for (struct heap_block *block = blocks; block < blocks + ROUNDS; block++) {
		*block = (struct heap_block){next, 9 + below((size_t)1 << below(30))};
		heap_index_add(*block, capacity_of(*block));
		next += capacity_of(*block) + 8;
	}
	for (struct heap_block *block = blocks; block < blocks + ROUNDS; block++) {
		bool follows = below(2);

		assert_true(heap_index_find(block->begin + below(block->size), &found));
		assert_memory_equal(&found, block, sizeof(found));
		assert_false(heap_index_find(block->begin + block->size, &found));
		if (follows)
			heap_index_follow(block->begin + block->size - 1);
		found = *block;
		assert_int_equal(heap_index_remove(&found, capacity_of(*block)), follows);
		assert_int_equal(found.size, block->size);
		assert_false(heap_index_find(block->begin, &found));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(marks_agree_with_booleans),
		cmocka_unit_test(poison_is_found_wherever_it_is_left),
		cmocka_unit_test(poison_keeps_its_tag_through_arithmetic),
		cmocka_unit_test(heap_blocks_are_found_from_inside),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
