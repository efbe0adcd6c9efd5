#include "analysis/checks/transfers/recent.h"

#include <glib.h>
#include <xxhash.h>

/* The places that one key may take. */
#define WAYS 8

struct sighting *recent_get(struct recent *recent, const void *key, size_t key_size)
{
	const uint64_t digest = XXH3_64bits(key, key_size);

	if (!recent->sightings)
		recent->sightings = g_new0(struct sighting, RECENT_CAPACITY);

	struct sighting *const set = &recent->sightings[digest % (RECENT_CAPACITY / WAYS) * WAYS];
	size_t way = 0;

	for (; way < WAYS && set[way].clause; way++) {
		if (set[way].digest == digest)
			return &set[way];
	}
	if (way == WAYS)
		way = recent->forgotten++ % WAYS;
	set[way] = (struct sighting){.digest = digest};
	return &set[way];
}

void recent_clear(struct recent *recent)
{
	g_clear_pointer(&recent->sightings, g_free);
}
