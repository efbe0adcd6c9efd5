#include "analysis/util/id_map.h"

#include <glib.h>

#define FIRST_CAPACITY 8

static struct id_map_cell *find_cell(const struct id_map *map, uint64_t id)
{
	size_t at = id_map_home(map, id);

	while (map->cells[at].value && map->cells[at].id != id)
		at = (at + 1) & map->mask;
	return &map->cells[at];
}

static void grow(struct id_map *map)
{
	const struct id_map old = *map;
	const size_t capacity = old.cells ? 2 * (old.mask + 1) : FIRST_CAPACITY;

	map->cells = g_new0(struct id_map_cell, capacity);
	map->mask = capacity - 1;
	for (size_t i = 0; old.cells && i <= old.mask; i++)
		if (old.cells[i].value)
			*find_cell(map, old.cells[i].id) = old.cells[i];
	g_free(old.cells);
}

void id_map_set(struct id_map *map, uint64_t id, void *value)
{
	if (!map->cells || 2 * map->count > map->mask)
		grow(map);

	struct id_map_cell *cell = find_cell(map, id);

	map->count += !cell->value;
	*cell = (struct id_map_cell){id, value};
}

/* Later cells move into the hole if their search passes it, so ids that come and go leave nothing.
 */
void id_map_remove(struct id_map *map, uint64_t id)
{
	if (!id_map_get(map, id))
		return;

	size_t hole = (size_t)(find_cell(map, id) - map->cells);

	for (size_t at = (hole + 1) & map->mask; map->cells[at].value; at = (at + 1) & map->mask) {
		const size_t home = id_map_home(map, map->cells[at].id);

		if (((at - home) & map->mask) >= ((at - hole) & map->mask)) {
			map->cells[hole] = map->cells[at];
			hole = at;
		}
	}
	map->cells[hole].value = NULL;
	map->count--;
}

void id_map_clear(struct id_map *map, void (*destroy)(void *value))
{
	for (size_t i = 0; destroy && map->cells && i <= map->mask; i++)
		if (map->cells[i].value)
			destroy(map->cells[i].value);
	g_free(map->cells);
	*map = (struct id_map){0};
}
