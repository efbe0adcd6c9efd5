#include "src/check/base/range.h"

#include <search.h>

static int range_order(const void *left, const void *right)
{
	const struct range *a = left;
	const struct range *b = right;

	return (a->begin >= b->end) - (a->end <= b->begin);
}

bool range_set_add(struct range_set *set, struct range *range)
{
	struct range **node = range_size(*range) ? tsearch(range, &set->root, range_order) : NULL;

	return node && *node == range;
}

struct range *range_set_find(const struct range_set *set, struct range range)
{
	struct range **node = range_size(range) ? tfind(&range, &set->root, range_order) : NULL;

	return node ? *node : NULL;
}

void range_set_remove(struct range_set *set, const struct range *range)
{
	if (range_set_find(set, *range) == range)
		tdelete(range, &set->root, range_order);
}
