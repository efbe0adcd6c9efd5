#include "analysis/views/picture/spans.h"

#include "src/util/numbers.h"

#define LARGEST_SHIFT 63

static void lane_free(void *data)
{
	struct span_lane *lane = data;

	g_array_unref(lane->spans);
	g_free(lane);
}

struct span_lane *span_set_add_lane(struct span_set *set, enum span_merge merge)
{
	struct span_lane *lane = g_new(struct span_lane, 1);

	*lane = (struct span_lane){merge, g_array_new(false, false, sizeof(struct span))};
	if (!set->lanes)
		set->lanes = g_ptr_array_new_with_free_func(lane_free);
	g_ptr_array_add(set->lanes, lane);
	return lane;
}

void span_set_clear(struct span_set *set)
{
	g_clear_pointer(&set->lanes, g_ptr_array_unref);
}

uint64_t span_set_grain(const struct span_set *set)
{
	return set->cell_shift ? (uint64_t)1 << set->cell_shift : 0;
}

static bool is_short(const struct span *span, unsigned shift)
{
	return (span->end - span->start) >> shift < 2;
}

static bool belong_together(const struct span *a, const struct span *b, unsigned shift)
{
	if (shift == 0 || shift == LARGEST_SHIFT)
		return shift;
	return a->end >> shift == b->end >> shift && (a->start >> shift == b->start >> shift ||
						      (is_short(a, shift) && is_short(b, shift)));
}

static void absorb(struct span *group, const struct span *span, enum span_merge merge)
{
	group->start = MIN(group->start, span->start);
	group->end = MAX(group->end, span->end);
	group->busy = add_capped(group->busy, span->busy);
	group->count += span->count;
	group->bytes = merge == SPANS_OF_LEVELS ? MAX(group->bytes, span->bytes)
						: add_capped(group->bytes, span->bytes);
	if (merge == SPANS_OF_LIFETIMES && !group->detail)
		group->detail = span->detail;
	if (merge == SPANS_OF_WORK && group->detail != span->detail)
		group->detail = 0;
}

/* Into a new array, so that a lane that was once crowded gives its memory back. */
static size_t lane_coarsen(struct span_lane *lane, unsigned shift)
{
	struct span *spans = (struct span *)(void *)lane->spans->data;
	size_t kept = 0;

	for (size_t i = 0; i < lane->spans->len; i++) {
		if (kept && belong_together(&spans[kept - 1], &spans[i], shift))
			absorb(&spans[kept - 1], &spans[i], lane->merge);
		else
			spans[kept++] = spans[i];
	}
	if (kept < lane->spans->len) {
		GArray *smaller = g_array_sized_new(false, false, sizeof(struct span), kept);

		g_array_append_vals(smaller, spans, kept);
		g_array_unref(lane->spans);
		lane->spans = smaller;
	}
	return kept;
}

static void set_coarsen(struct span_set *set)
{
	while (set->count > set->budget / 4 * 3 && set->cell_shift < LARGEST_SHIFT) {
		set->cell_shift++;
		set->count = 0;
		for (unsigned i = 0; i < set->lanes->len; i++)
			set->count += lane_coarsen(set->lanes->pdata[i], set->cell_shift);
	}
}

void span_set_add(struct span_set *set, struct span_lane *lane, const struct span *span)
{
	GArray *spans = lane->spans;
	struct span *last = spans->len ? &g_array_index(spans, struct span, spans->len - 1) : NULL;

	if (last && belong_together(last, span, set->cell_shift)) {
		absorb(last, span, lane->merge);
		return;
	}
	g_array_append_vals(spans, span, 1);
	if (++set->count > set->budget)
		set_coarsen(set);
}
