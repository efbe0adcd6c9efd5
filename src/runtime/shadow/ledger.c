#include "src/runtime/shadow/ledger.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "src/util/numbers.h"

void spans_grow(struct spans *spans)
{
	spans->capacity = 2 * spans->capacity + ROOM_SPANS;

	struct span *list =
		must_resize(spans->is_on_heap ? spans->list : NULL, spans->capacity, sizeof(*list));

	if (!spans->is_on_heap && spans->count)
		memcpy(list, spans->list, spans->count * sizeof(*list));
	spans->list = list;
	spans->is_on_heap = true;
}

void spans_free(struct spans *spans)
{
	if (spans->is_on_heap) {
		free(spans->list);
		*spans = (struct spans){0};
	}
	spans->count = 0;
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return COMPARE(a->direction, b->direction) ?: COMPARE(a->begin, b->begin);
}

static bool is_same_in_order(const struct spans *a, const struct spans *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++) {
		if (compare_spans(&a->list[i], &b->list[i]) || a->list[i].end != b->list[i].end)
			return false;
	}
	return a->count == b->count;
}

/*
 * Sorted, with none touching another. How a runtime cuts and orders its copies is its own choice.
 */
static struct spans united(const struct spans *spans)
{
	struct spans result = {.list = must_allocate(spans->count, sizeof(struct span))};
	struct span *list = result.list;

	if (spans->count)
		memcpy(list, spans->list, spans->count * sizeof(*list));
	qsort(list, spans->count, sizeof(*list), compare_spans);
	for (size_t i = 0; i < spans->count; i++) {
		struct span *last = result.count ? &list[result.count - 1] : NULL;

		if (last && last->direction == list[i].direction && last->end >= list[i].begin)
			last->end = MAX(last->end, list[i].end);
		else
			list[result.count++] = list[i];
	}
	return result;
}

static const struct span *first_that_reaches(const struct spans *sorted, const struct span *span)
{
	size_t low = 0;

	for (size_t high = sorted->count; low < high;) {
		const size_t middle = low + (high - low) / 2;
		const struct span *each = &sorted->list[middle];

		if ((COMPARE(each->direction, span->direction) ?: COMPARE(each->end, span->begin)) <
		    0)
			low = middle + 1;
		else
			high = middle;
	}
	return sorted->list + low;
}

static uint64_t bytes_lacking(const struct spans *sorted, const struct span *span)
{
	uint64_t bytes = span->end - span->begin;

	for (const struct span *each = first_that_reaches(sorted, span);
	     each < sorted->list + sorted->count && each->direction == span->direction &&
	     each->begin < span->end;
	     each++)
		bytes -= MIN(each->end, span->end) - MAX(each->begin, span->begin);
	return bytes;
}

static void visit_lacking(const struct spans *spans, const struct spans *others,
			  difference_visitor *visit, void *context)
{
	const struct spans sorted = united(others);

	for (size_t i = 0; i < spans->count; i++) {
		const struct span *span = &spans->list[i];
		const uint64_t bytes = span->is_optional ? 0 : bytes_lacking(&sorted, span);

		if (bytes)
			visit(span, bytes, context);
	}
	free(sorted.list);
}

void ledger_settle(struct ledger *ledger, difference_visitor *visit, void *context)
{
	if (!is_same_in_order(&ledger->expected, &ledger->real)) {
		visit_lacking(&ledger->expected, &ledger->real, visit, context);
		visit_lacking(&ledger->real, &ledger->expected, visit, context);
	}
	spans_free(&ledger->expected);
	spans_free(&ledger->real);
}
