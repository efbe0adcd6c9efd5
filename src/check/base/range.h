/* Ranges of addresses or offsets, and ordered sets of disjoint ones. */
#ifndef OFFTRACE_CHECK_RANGE_H
#define OFFTRACE_CHECK_RANGE_H

#include "src/check/base/runtime_calls.h"

#define PAGE ((uintptr_t)4096)

struct range {
	uintptr_t begin, end;
};

static inline uintptr_t smaller(uintptr_t a, uintptr_t b)
{
	return a < b ? a : b;
}

static inline uintptr_t larger(uintptr_t a, uintptr_t b)
{
	return a > b ? a : b;
}

static inline uintptr_t distance(uintptr_t a, uintptr_t b)
{
	return larger(a, b) - smaller(a, b);
}

static inline uintptr_t round_down(uintptr_t value, uintptr_t unit)
{
	return value - value % unit;
}

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
	return round_down(value + unit - 1, unit);
}

static inline struct range range_at(uintptr_t begin, size_t size)
{
	return (struct range){begin, begin + size};
}

static inline size_t range_size(struct range range)
{
	return range.end > range.begin ? range.end - range.begin : 0;
}

static inline bool range_holds(struct range range, uintptr_t address)
{
	return address >= range.begin && address < range.end;
}

static inline struct range range_common(struct range a, struct range b)
{
	return (struct range){larger(a.begin, b.begin), smaller(a.end, b.end)};
}

/* The least range that holds both. */
static inline struct range range_around(struct range a, struct range b)
{
	return range_size(a) ? (struct range){smaller(a.begin, b.begin), larger(a.end, b.end)} : b;
}

/* The part of `range` that lies in `whole`, counted from the start of `whole`. */
static inline struct range range_within(struct range range, struct range whole)
{
	struct range common = range_common(range, whole);

	if (!range_size(common))
		return (struct range){0};
	return range_at(common.begin - whole.begin, range_size(common));
}

static inline struct range range_pages(struct range range)
{
	return (struct range){round_down(range.begin, PAGE), round_up(range.end, PAGE)};
}

/* Zero is empty. The members are ranges inside their owners: see OWNER. */
struct range_set {
	void *root;
};

/* False, with nothing added, if the range is empty or overlaps a member. */
bool range_set_add(struct range_set *set, struct range *range);

/* Does nothing unless this very range is a member. */
void range_set_remove(struct range_set *set, const struct range *range);

/* Any member that overlaps the range, or NULL. */
struct range *range_set_find(const struct range_set *set, struct range range);

static inline void *range_owner(struct range *member, size_t offset)
{
	return member ? (char *)member - offset : NULL;
}

/* The struct whose `field` a member is; NULL for NULL. */
#define OWNER(member, type, field) ((type *)range_owner(member, offsetof(type, field)))

#endif
