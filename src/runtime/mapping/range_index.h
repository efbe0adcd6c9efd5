/* An ordered index of mappings by their first address: a sorted array of short sorted arrays. */
#ifndef OFFTRACE_RUNTIME_MAPPING_RANGE_INDEX_H
#define OFFTRACE_RUNTIME_MAPPING_RANGE_INDEX_H

#include "src/runtime/base/base.h"

struct mapping;

/* Zero is an empty index. */
struct range_index {
	uint32_t count; /* Of leaves. */
	uint32_t capacity;
	uintptr_t *bounds; /* No key of a leaf is under its bound, or reaches the next one's. */
	struct range_leaf **leaves;
};

struct neighbours {
	struct mapping *before; /* The last with a key up to the one asked for, or NULL. */
	struct mapping *after;	/* The one after that, or NULL. */
};

struct neighbours range_index_around(const struct range_index *index, uintptr_t key);

/* The key must be absent. */
void range_index_insert(struct range_index *index, uintptr_t key, struct mapping *mapping);

/* The key must be present. */
void range_index_remove(struct range_index *index, uintptr_t key);

#endif
