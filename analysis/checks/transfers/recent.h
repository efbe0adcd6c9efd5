/*
 * A table of fixed size that remembers the last sighting of each key, until it needs the room.
 *
 * It forgets at random. Forgetting the oldest would miss every repeat of a loop that is one key too
 * long for the table; this way it still sees most of them.
 */
#ifndef OFFTRACE_CHECKS_TRANSFERS_RECENT_H
#define OFFTRACE_CHECKS_TRANSFERS_RECENT_H

#include "analysis/checks/transfers/clauses.h"

#define RECENT_CAPACITY 131072

struct sighting {
	uint64_t digest;	    /* Of the key. */
	struct site_clause *clause; /* NULL until the user sets it: that tells a new key. */

	/* The user's. */
	uint64_t value, time;
	union {
		uint64_t state;
		const struct site_clause *first;
	};
};

/* All zeros is an empty table. */
struct recent {
	struct sighting *sightings;
	uint64_t forgotten;
};

/* The result lasts until the next call. A key is as a tally's. */
struct sighting *recent_get(struct recent *recent, const void *key, size_t key_size);

void recent_clear(struct recent *recent);

#endif
