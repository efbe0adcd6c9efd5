#include "analysis/checks/transfers/touched.h"

#include <string.h>

#include "analysis/model/traced_mapping.h"

void touched_add(struct touched *touched, struct touch touch)
{
	struct touch *list = touched->newest_first;
	size_t index = 0;

	while (index < touched->count &&
	       (list[index].start != touch.start || list[index].size != touch.size))
		index++;
	if (index == TOUCHED_CAPACITY)
		touched->forgotten_time = list[--index].time;
	else if (index == touched->count)
		touched->count++;
	memmove(list + 1, list, index * sizeof(*list));
	list[0] = touch;
}

static bool overlaps(const struct touch *touch, const struct touch *range)
{
	return ranges_overlap(touch->start, touch->size, range->start, range->size);
}

static bool crosses(const struct touch *touch, const struct touch *range)
{
	return overlaps(touch, range) &&
	       (touch->start < range->start ||
		touch->size > range->size - (touch->start - range->start));
}

static bool any_since(const struct touched *touched, const struct touch *since,
		      bool (*matches)(const struct touch *, const struct touch *))
{
	for (size_t i = 0; i < touched->count; i++) {
		const struct touch *touch = &touched->newest_first[i];

		if (touch->time <= since->time)
			return false;
		if (matches(touch, since))
			return true;
	}
	return touched->forgotten_time > since->time;
}

bool touched_overlaps(const struct touched *touched, struct touch since)
{
	return any_since(touched, &since, overlaps);
}

bool touched_crosses(const struct touched *touched, struct touch since)
{
	return any_since(touched, &since, crosses);
}
