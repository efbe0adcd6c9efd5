/* The last time that something happened to each range, to ask what came between two repeats. */
#ifndef OFFTRACE_CHECKS_TRANSFERS_TOUCHED_H
#define OFFTRACE_CHECKS_TRANSFERS_TOUCHED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TOUCHED_CAPACITY 1024

struct touch {
	uint64_t start, size, time;
};

/* All zeros is a start. */
struct touched {
	struct touch newest_first[TOUCHED_CAPACITY];
	size_t count;
	uint64_t forgotten_time; /* Of the last range that had to make room. */
};

/* Times must not go back. */
void touched_add(struct touched *touched, struct touch touch);

/* Whether one that is later than `since` shares a byte with it. A forgotten one may. */
bool touched_overlaps(const struct touched *touched, struct touch since);

/* The same, but one that lies wholly inside it does not count. */
bool touched_crosses(const struct touched *touched, struct touch since);

#endif
