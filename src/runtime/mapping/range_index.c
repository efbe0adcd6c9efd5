#include "src/runtime/mapping/range_index.h"

#include <stdlib.h>
#include <string.h>

#define LEAF_SIZE 31

/* Only an index's sole leaf is ever empty. */
struct range_leaf {
	size_t count;
	uintptr_t keys[LEAF_SIZE];
	struct mapping *mappings[LEAF_SIZE];
};

/* How many keys are at most `key`. No branch depends on them: random lookups would mispredict. */
static inline size_t rank(const uintptr_t *keys, size_t count, uintptr_t key)
{
	size_t low = 0;

	for (; count > 1; count -= count / 2)
		low += keys[low + count / 2 - 1] <= key ? count / 2 : 0;
	return low + (count && keys[low] <= key);
}

/* The first leaf's bound is 0. */
static inline size_t leaf_position(const struct range_index *index, uintptr_t key)
{
	return rank(index->bounds + 1, index->count - 1, key);
}

struct neighbours range_index_around(const struct range_index *index, uintptr_t key)
{
	struct neighbours found = {NULL, NULL};

	if (!index->count)
		return found;

	const size_t position = leaf_position(index, key);
	const struct range_leaf *leaf = index->leaves[position];

	/* In a large table the leaf is cold, and the search would miss its lines in turn. */
	for (size_t offset = CACHE_LINE; index->count > 1 && offset < sizeof(*leaf);
	     offset += CACHE_LINE)
		__builtin_prefetch((const char *)leaf + offset);

	const size_t slot = rank(leaf->keys, leaf->count, key);

	if (slot)
		found.before = leaf->mappings[slot - 1];
	else if (position)
		found.before = index->leaves[position - 1]
				       ->mappings[index->leaves[position - 1]->count - 1];
	if (slot < leaf->count)
		found.after = leaf->mappings[slot];
	else if (position + 1 < index->count)
		found.after = index->leaves[position + 1]->mappings[0];
	return found;
}

static void shift_leaves(struct range_index *index, size_t to, size_t from)
{
	const size_t moved = index->count - from;

	memmove(index->bounds + to, index->bounds + from, moved * sizeof(uintptr_t));
	memmove(index->leaves + to, index->leaves + from, moved * sizeof(struct range_leaf *));
	index->count = (uint32_t)(to + moved);
}

static struct range_leaf *add_leaf(struct range_index *index, size_t position, uintptr_t bound)
{
	if (index->count == index->capacity) {
		index->capacity = index->capacity ? 2 * index->capacity : 1;
		index->bounds = must_resize(index->bounds, index->capacity, sizeof(uintptr_t));
		index->leaves =
			must_resize(index->leaves, index->capacity, sizeof(struct range_leaf *));
	}
	shift_leaves(index, position + 1, position);
	index->bounds[position] = bound;
	index->leaves[position] = must_allocate_lines(sizeof(struct range_leaf));
	return index->leaves[position];
}

/* Rising keys are the usual case, and then leave each leaf nearly full. */
static COLD void split(struct range_index *index, size_t position, uintptr_t key)
{
	struct range_leaf *leaf = index->leaves[position];
	const size_t kept = key > leaf->keys[LEAF_SIZE - 1] ? LEAF_SIZE - 1 : LEAF_SIZE / 2;
	struct range_leaf *upper = add_leaf(index, position + 1, leaf->keys[kept]);

	upper->count = LEAF_SIZE - kept;
	memcpy(upper->keys, leaf->keys + kept, upper->count * sizeof(uintptr_t));
	memcpy(upper->mappings, leaf->mappings + kept, upper->count * sizeof(struct mapping *));
	leaf->count = kept;
}

void range_index_insert(struct range_index *index, uintptr_t key, struct mapping *mapping)
{
	if (unlikely(!index->count))
		add_leaf(index, 0, 0);

	size_t position = leaf_position(index, key);

	if (unlikely(index->leaves[position]->count == LEAF_SIZE)) {
		split(index, position, key);
		position += key >= index->bounds[position + 1];
	}

	struct range_leaf *leaf = index->leaves[position];
	size_t slot = leaf->count++;

	for (; slot && leaf->keys[slot - 1] > key; slot--) {
		leaf->keys[slot] = leaf->keys[slot - 1];
		leaf->mappings[slot] = leaf->mappings[slot - 1];
	}
	leaf->keys[slot] = key;
	leaf->mappings[slot] = mapping;
}

void range_index_remove(struct range_index *index, uintptr_t key)
{
	const size_t position = leaf_position(index, key);
	struct range_leaf *leaf = index->leaves[position];

	for (size_t slot = rank(leaf->keys, leaf->count, key); slot < leaf->count; slot++) {
		leaf->keys[slot - 1] = leaf->keys[slot];
		leaf->mappings[slot - 1] = leaf->mappings[slot];
	}
	if (--leaf->count || index->count == 1)
		return;
	free(leaf);
	shift_leaves(index, position, position + 1);
	index->bounds[0] = 0;
}
