/* A hash table from any 64-bit id to a pointer. Unlike a GHashTable, all zeros is an empty one. */
#ifndef OFFTRACE_ID_MAP_H
#define OFFTRACE_ID_MAP_H

#include <glib.h>
#include <stdint.h>

struct id_map {
	GHashTable *table;
};

/* g_direct_hash would drop the high half. */
static inline unsigned id_hash(const void *id)
{
	return (unsigned)((uint64_t)id ^ (uint64_t)id >> 32);
}

static inline unsigned hash_id_at(const void *id)
{
	return id_hash((const void *)*(const uint64_t *)id);
}

static inline void *id_map_get(const struct id_map *map, uint64_t id)
{
	return map->table ? g_hash_table_lookup(map->table, (void *)id) : NULL;
}

/* Adds or replaces. `value` is not NULL. */
static inline void id_map_set(struct id_map *map, uint64_t id, void *value)
{
	if (!map->table)
		map->table = g_hash_table_new(id_hash, NULL);
	g_hash_table_insert(map->table, (void *)id, value);
}

static inline void id_map_remove(struct id_map *map, uint64_t id)
{
	if (map->table)
		g_hash_table_remove(map->table, (void *)id);
}

/* Leaves it empty, after calling `destroy`, unless that is NULL, on each value. */
static inline void id_map_clear(struct id_map *map, void (*destroy)(void *value))
{
	if (map->table && destroy)
		g_list_free_full(g_hash_table_get_values(map->table), destroy);
	g_clear_pointer(&map->table, g_hash_table_unref);
}

#endif
