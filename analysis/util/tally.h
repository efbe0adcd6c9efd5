/* Records found by a key of a few words, such as the addresses of a site and a variable. */
#ifndef OFFTRACE_TALLY_H
#define OFFTRACE_TALLY_H

#include "analysis/util/id_map.h"
#include "src/util/for_each.h"

/* All zeros is an empty tally, so one can sit in a slot. */
struct tally {
	struct id_map by_hash;
	GPtrArray *records;
};

/*
 * The record that begins with `key`; a new one is zero beyond it, and never moves. A key is made of
 * pointers and 64-bit integers, so that it has no padding.
 */
void *tally_get(struct tally *tally, const void *key, size_t key_size, size_t record_size);

/* The same, but NULL where there is none. */
void *tally_find(const struct tally *tally, const void *key, size_t key_size);

/* For a `type` whose first member is the key: TALLY_GET(&copies, struct copies, &key) */
#define TALLY_GET(tally, type, key) ((type *)tally_get(tally, key, sizeof(*(key)), sizeof(type)))

static inline size_t tally_count(const struct tally *tally)
{
	return tally->records ? tally->records->len : 0;
}

/* In the order of their making. */
static inline void *tally_at(const struct tally *tally, size_t index)
{
	return g_ptr_array_index(tally->records, index);
}

#define TALLY_FOR_EACH(type, name, tally) FOR_EACH(type, name, (tally)->records)

/* Frees the records and leaves it empty. */
void tally_clear(struct tally *tally);

#endif
