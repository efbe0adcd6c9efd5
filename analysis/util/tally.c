#include "analysis/util/tally.h"

#include <string.h>

static uint64_t word_at(const void *key, size_t offset)
{
	uint64_t word;

	memcpy(&word, (const char *)key + offset, sizeof(word));
	return word;
}

static uint64_t hash_key(const void *key, size_t size)
{
	uint64_t hash = 0;

	for (size_t at = 0; at + sizeof(hash) <= size; at += sizeof(hash))
		hash = ((hash << 23 | hash >> 41) ^ word_at(key, at)) * 0x9e3779b97f4a7c15;
	return hash;
}

/* Keys with one hash take the ids that follow it. Leaves `id` at the record's, or at a free one. */
static void *search(const struct tally *tally, const void *key, size_t key_size, uint64_t *id)
{
	for (*id = hash_key(key, key_size);; ++*id) {
		void *record = id_map_get(&tally->by_hash, *id);

		if (!record || memcmp(record, key, key_size) == 0)
			return record;
	}
}

void *tally_find(const struct tally *tally, const void *key, size_t key_size)
{
	uint64_t id;

	return search(tally, key, key_size, &id);
}

void *tally_get(struct tally *tally, const void *key, size_t key_size, size_t record_size)
{
	uint64_t id;
	void *record = search(tally, key, key_size, &id);

	if (record)
		return record;
	if (!tally->records)
		tally->records = g_ptr_array_new_with_free_func(g_free);
	record = memcpy(g_malloc0(record_size), key, key_size);
	g_ptr_array_add(tally->records, record);
	id_map_set(&tally->by_hash, id, record);
	return record;
}

void tally_clear(struct tally *tally)
{
	id_map_clear(&tally->by_hash, NULL);
	g_clear_pointer(&tally->records, g_ptr_array_unref);
}
