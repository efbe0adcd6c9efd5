/* A hash table from any 64-bit id to a pointer, for the lookups that every event makes. */
#ifndef OFFTRACE_ID_MAP_H
#define OFFTRACE_ID_MAP_H

#include <stddef.h>
#include <stdint.h>

struct id_map_cell {
	uint64_t id;
	void *value; /* NULL in a free cell. */
};

/* All zeros is an empty map. */
struct id_map {
	struct id_map_cell *cells;
	size_t mask, count;
};

static inline size_t id_map_home(const struct id_map *map, uint64_t id)
{
	return (size_t)((id ^ id >> 32) * 0x9e3779b97f4a7c15 >> 32) & map->mask;
}

static inline void *id_map_get(const struct id_map *map, uint64_t id)
{
	if (!map->cells)
		return NULL;

	size_t at = id_map_home(map, id);

	while (map->cells[at].value && map->cells[at].id != id)
		at = (at + 1) & map->mask;
	return map->cells[at].value;
}

/* Adds or replaces. `value` is not NULL. */
void id_map_set(struct id_map *map, uint64_t id, void *value);
void id_map_remove(struct id_map *map, uint64_t id);

/* Leaves it empty, after calling `destroy`, unless that is NULL, on each value. */
void id_map_clear(struct id_map *map, void (*destroy)(void *value));

#endif
