/*
 * The bytes that the two sides of a mapping last exchanged, in chunks counted from its start.
 *
 * A copy of them all would double the cost of each transfer. So of a large transfer only each
 * chunk's hash is kept, and its bytes are later taken from whichever side still has them. The
 * bytes themselves are kept of small transfers, and of any chunk that was exchanged in part.
 */
#ifndef OFFTRACE_CHECK_BASELINE_H
#define OFFTRACE_CHECK_BASELINE_H

#include "src/check/base/range.h"

#define CHUNK ((size_t)4096)

/* Up to this size a transfer's bytes are kept. */
#define SMALL_TRANSFER ((size_t)64 << 10)

/* With neither a hash nor a copy it was never exchanged, which counts as being poison. */
struct chunk {
	uint64_t hash;
	char *copy;	    /* If there is one, `hash` means nothing. */
	uint64_t host_seen; /* Of the host's bytes, when they were last found to differ. */
};

struct baseline {
	size_t size;
	struct chunk *chunks; /* NULL until the first exchange. */
};

/* One chunk in its three versions, padded with zeros. */
struct versions {
	char exchanged[CHUNK], host[CHUNK], device[CHUNK];
	bool has_host;
	bool is_exact; /* If not, both sides have changed it and `exchanged` repeats the host's. */
};

struct mirror;

#define FOR_EACH_CHUNK(index, range) \
	for (size_t index = (range).begin / CHUNK; index * CHUNK < (range).end; index++)

struct range baseline_chunk_range(const struct baseline *baseline, size_t index);
bool baseline_has_chunk(const struct baseline *baseline, size_t index);

/* Whether `bytes`, which are a whole chunk's, are the ones exchanged. */
bool baseline_matches(const struct baseline *baseline, size_t index, const char *bytes);

/* False if the device cannot be read. */
bool baseline_read_versions(struct mirror *mirror, size_t index, struct versions *versions);

/* Before a transfer of these offsets changes either side. */
void baseline_prepare(struct mirror *mirror, struct range range);

/* After it. `hashes` has one for each chunk that the range touches, or is NULL if it is small. */
void baseline_record(struct baseline *baseline, struct range range, const char *bytes,
		     const uint64_t *hashes);

/* Takes what the device holds now as exchanged. */
void baseline_adopt_device(struct mirror *mirror);

void baseline_free(struct baseline *baseline);

#endif
