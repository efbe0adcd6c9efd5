#include "src/runtime/base/pointer_map.h"

#define FIRST_CAPACITY 64

static void put(struct pointer_slots *slots, uintptr_t key, void *value)
{
	bool found;
	struct pointer_slot *slot = pointer_slots_probe(slots, key, &found);

	store_release(&slot->value, value);
	store_release(&slot->key, key);
	slots->used += !found;
}

static struct pointer_slots *grown(struct pointer_slots *old)
{
	const size_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
	struct pointer_slots *slots =
		must_allocate(1, sizeof(*slots) + capacity * sizeof(slots->slots[0]));

	slots->mask = capacity - 1;
	slots->outgrown = old;
	for (size_t i = 0; old && i <= old->mask; i++) {
		void *value = load_relaxed(&old->slots[i].value);

		if (value)
			put(slots, load_relaxed(&old->slots[i].key), value);
	}
	return slots;
}

void pointer_map_put(struct pointer_map *map, uintptr_t key, void *value)
{
	struct pointer_slots *slots = load_relaxed(&map->slots);

	if (!key)
		return;
	if (!slots || slots->used > slots->mask / 2) {
		slots = grown(slots);
		store_release(&map->slots, slots);
	}
	put(slots, key, value);
}

void pointer_map_clear_range(struct pointer_map *map, uintptr_t begin, uintptr_t end)
{
	struct pointer_slots *slots = load_relaxed(&map->slots);

	for (size_t i = 0; slots && i <= slots->mask; i++) {
		const uintptr_t key = load_relaxed(&slots->slots[i].key);

		if (key >= begin && key < end)
			store_release(&slots->slots[i].value, NULL);
	}
}
