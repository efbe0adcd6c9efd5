/*
 * The bytes that each side of a mapping had when it was last looked at, in chunks counted from the
 * mapping's start. Sides that are equal share their copy. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_SNAPSHOT_H
#define OFFTRACE_CHECK_SNAPSHOT_H

#include "src/check/base/range.h"

#define CHUNK ((size_t)4096)

/* Each copy is NULL until its side has been seen, and is padded with zeros to a multiple of 64. */
struct chunk {
	char *host, *device;
	bool has_device_change; /* Since the host was last looked at. */
};

struct snapshot {
	size_t size;
	struct chunk *chunks; /* NULL for a mapping that is not followed. */
};

#define FOR_EACH_CHUNK(index, range) \
	for (size_t index = (range).begin / CHUNK; index * CHUNK < (range).end; index++)

/* False if the machine cannot spare the memory. */
bool snapshot_start(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

static inline struct range snapshot_chunk_range(const struct snapshot *snapshot, size_t index)
{
	return (struct range){index * CHUNK, smaller((index + 1) * CHUNK, snapshot->size)};
}

/* Each takes a whole chunk's bytes. */
void snapshot_set_host(struct snapshot *snapshot, size_t index, const char *bytes);
void snapshot_set_device(struct snapshot *snapshot, size_t index, const char *bytes);

/* Both sides now have `bytes` at these offsets. A chunk that they cover in part keeps the rest. */
void snapshot_set_both(struct snapshot *snapshot, struct range offsets, const char *bytes);

#endif
