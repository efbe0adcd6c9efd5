/*
 * Lanes of spans that never outgrow a budget, however many are added.
 *
 * Time is cut into cells. Neighbours in a lane become one span if they end in the same cell, and
 * either start in the same cell or are both about as short as one. Whenever the budget is reached
 * the cells double. So quiet phases and long operations stay exact, and only crowds blur.
 */
#ifndef OFFTRACE_VIEWS_PICTURE_SPANS_H
#define OFFTRACE_VIEWS_PICTURE_SPANS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct span {
	uint64_t start, end;
	uint64_t busy; /* The sum of its members' durations. */
	uint64_t count, bytes;
	uint32_t detail; /* The lane's user gives it a meaning; 0 is "none". */
};

/* What a group of spans keeps, beyond the sums of `busy` and `count`. */
enum span_merge {
	SPANS_OF_WORK,	    /* The sum of the bytes, and a detail only if all agree. */
	SPANS_OF_LEVELS,    /* The most bytes. */
	SPANS_OF_LIFETIMES, /* The sum of the bytes, and the first detail. */
};

struct span_lane {
	enum span_merge merge;
	GArray *spans; /* Of struct span, in the order of their adding. */
};

/* Start it as {.budget = N}, and give it at most N / 2 lanes. */
struct span_set {
	size_t budget, count;
	unsigned cell_shift;
	GPtrArray *lanes;
};

/* The set owns the lane. */
struct span_lane *span_set_add_lane(struct span_set *set, enum span_merge merge);
void span_set_add(struct span_set *set, struct span_lane *lane, const struct span *span);
void span_set_clear(struct span_set *set);

/* The length of a cell, or 0 while nothing has been merged. */
uint64_t span_set_grain(const struct span_set *set);

#endif
