/* A hash table from a non-zero word to a pointer. Readers take no lock; writers need their own. */
#ifndef OFFTRACE_RUNTIME_BASE_POINTER_MAP_H
#define OFFTRACE_RUNTIME_BASE_POINTER_MAP_H

#include "src/runtime/base/base.h"

struct pointer_slot {
	atomic_uintptr_t key;
	void *_Atomic value;
};

struct pointer_slots {
	size_t mask;
	size_t used;
	struct pointer_slots *outgrown; /* Kept, because a reader may still be in it. */
	struct pointer_slot slots[];
};

/* Zero is an empty map. */
struct pointer_map {
	struct pointer_slots *_Atomic slots;
};

static inline uint64_t scatter(uint64_t key)
{
	return key * UINT64_C(0x9e3779b97f4a7c15);
}

/* The slot of this key, or the empty one where it would go. */
static inline struct pointer_slot *pointer_slots_probe(struct pointer_slots *slots, uintptr_t key,
						       bool *found)
{
	for (size_t i = scatter(key) >> 32;; i++) {
		struct pointer_slot *slot = &slots->slots[i & slots->mask];
		const uintptr_t held = load_acquire(&slot->key);

		*found = held == key;
		if (*found || !held)
			return slot;
	}
}

static inline void *pointer_map_get(struct pointer_map *map, uintptr_t key)
{
	struct pointer_slots *slots = load_acquire(&map->slots);
	bool found = false;
	struct pointer_slot *slot = slots && key ? pointer_slots_probe(slots, key, &found) : NULL;

	return found ? load_acquire(&slot->value) : NULL;
}

void pointer_map_put(struct pointer_map *map, uintptr_t key, void *value);

/* Sets the values of the keys in this range to NULL. */
void pointer_map_clear_range(struct pointer_map *map, uintptr_t begin, uintptr_t end);

#endif
