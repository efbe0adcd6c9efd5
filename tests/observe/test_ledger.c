/* The ledger of copies, against a mark for each byte. */
#include <string.h>

#include "src/runtime/shadow/ledger.h"
#include "tests/harness/random.h"
#include "tests/harness/unit.h"

#define BYTES 64
#define DIRECTIONS 2

struct side {
	bool is_copied[DIRECTIONS][BYTES];
	struct span spans[3 * ROOM_SPANS];
	uint64_t lacking[3 * ROOM_SPANS]; /* As the ledger has it. */
	size_t count;
};

static void fill(struct side *sides, uint8_t which, struct spans *spans)
{
	struct side *side = &sides[which];

	side->count = random_below(LENGTH(side->spans));
	for (size_t i = 0; i < side->count; i++) {
		const uintptr_t begin = random_below(BYTES - 8);
		const struct span span = {.begin = begin,
					  .end = begin + 1 + random_below(8),
					  .direction = (uint8_t)random_below(DIRECTIONS),
					  .is_optional = !random_below(5),
					  .deviation = which,
					  .mapping = i};

		memset(&side->is_copied[span.direction][begin], true, span.end - begin);
		side->spans[i] = span;
		spans_add(spans, span);
	}
}

static void note(const struct span *span, uint64_t bytes, void *sides)
{
	((struct side *)sides)[span->deviation].lacking[span->mapping] += bytes;
}

static void assert_lacking(const struct side *side, const struct side *other)
{
	for (size_t i = 0; i < side->count; i++) {
		const struct span *span = &side->spans[i];
		uint64_t bytes = 0;

		for (uintptr_t at = span->begin; at < span->end && !span->is_optional; at++)
			bytes += !other->is_copied[span->direction][at];
		assert_int_equal(side->lacking[i], bytes);
	}
}

TEST(only_the_bytes_that_one_side_lacks_differ)
{
	struct ledger_room room;

	for (int round = 0; round < 5000; round++) {
		struct ledger ledger = ledger_in(&room);
		struct side sides[2] = {0};

		fill(sides, 0, &ledger.expected);
		fill(sides, 1, &ledger.real);
		ledger_settle(&ledger, note, sides);
		assert_lacking(&sides[0], &sides[1]);
		assert_lacking(&sides[1], &sides[0]);
		assert_int_equal(ledger.expected.count + ledger.real.count, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_bytes_that_one_side_lacks_differ),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
