#include "src/runtime/mapping/attachments.h"

#include <string.h>

/* How many lie before this address. */
static size_t rank(const struct attachments *attachments, uintptr_t address)
{
	size_t low = 0;
	size_t high = attachments->count;

	if (high && attachments->list[high - 1].pointer < address)
		return high;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (attachments->list[middle].pointer < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct attachments *with_room(struct attachments *attachments)
{
	const size_t count = attachments ? attachments->count : 0;

	if (attachments && count < attachments->capacity)
		return attachments;

	const size_t capacity = 2 * count + 1;

	attachments = must_resize(attachments, 1,
				  sizeof(*attachments) + capacity * sizeof(attachments->list[0]));
	attachments->count = count;
	attachments->capacity = capacity;
	return attachments;
}

struct attachment *attachments_obtain(struct attachments **attachments, uintptr_t pointer)
{
	const size_t position = *attachments ? rank(*attachments, pointer) : 0;

	if (*attachments && position < (*attachments)->count &&
	    (*attachments)->list[position].pointer == pointer)
		return &(*attachments)->list[position];
	*attachments = with_room(*attachments);

	struct attachment *slot = &(*attachments)->list[position];

	memmove(slot + 1, slot, ((*attachments)->count++ - position) * sizeof(*slot));
	*slot = (struct attachment){.pointer = pointer};
	return slot;
}

const struct attachment *attachments_within(const struct attachments *attachments, uintptr_t begin,
					    size_t size, size_t *count)
{
	*count = 0;
	if (!attachments)
		return NULL;

	const size_t first = rank(attachments, begin - (sizeof(void *) - 1));

	*count = rank(attachments, begin + size) - first;
	return &attachments->list[first];
}
