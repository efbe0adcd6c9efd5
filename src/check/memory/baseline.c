#include "src/check/memory/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "src/check/base/bytes.h"
#include "src/check/base/poison.h"
#include "src/check/memory/host_memory.h"
#include "src/check/memory/mirror.h"

static size_t baseline_chunk_count(const struct baseline *baseline)
{
	return round_up(baseline->size, CHUNK) / CHUNK;
}

static struct chunk *baseline_chunk(struct baseline *baseline, size_t index)
{
	if (!baseline->chunks)
		baseline->chunks =
			must_allocate(baseline_chunk_count(baseline), sizeof(struct chunk));
	return &baseline->chunks[index];
}

struct range baseline_chunk_range(const struct baseline *baseline, size_t index)
{
	return (struct range){index * CHUNK, smaller((index + 1) * CHUNK, baseline->size)};
}

static size_t baseline_chunk_size(const struct baseline *baseline, size_t index)
{
	return range_size(baseline_chunk_range(baseline, index));
}

bool baseline_has_chunk(const struct baseline *baseline, size_t index)
{
	return baseline->chunks && (baseline->chunks[index].hash || baseline->chunks[index].copy);
}

bool baseline_matches(const struct baseline *baseline, size_t index, const char *bytes)
{
	size_t size = baseline_chunk_size(baseline, index);

	if (!baseline_has_chunk(baseline, index))
		return poison_survey(bytes, size).bytes == round_down(size, POISON_WORD);

	const struct chunk *chunk = &baseline->chunks[index];

	return chunk->copy ? !memcmp(chunk->copy, bytes, size)
			   : bytes_hash(bytes, size) == chunk->hash;
}

static void versions_find_exchanged(struct versions *versions, const struct baseline *baseline,
				    size_t index)
{
	size_t size = baseline_chunk_size(baseline, index);

	versions->is_exact = true;
	if (!baseline_has_chunk(baseline, index)) {
		poison_fill(versions->exchanged, size, 0);
	} else if (baseline->chunks[index].copy) {
		memcpy(versions->exchanged, baseline->chunks[index].copy, size);
	} else if (baseline_matches(baseline, index, versions->device)) {
		memcpy(versions->exchanged, versions->device, size);
	} else {
		memcpy(versions->exchanged, versions->host, size);
		versions->is_exact = baseline_matches(baseline, index, versions->host);
	}
}

bool baseline_read_versions(struct mirror *mirror, size_t index, struct versions *versions)
{
	struct range range = baseline_chunk_range(&mirror->baseline, index);
	const char *device = mirror_view(mirror, range);

	if (!device)
		return false;
	memset(versions, 0, sizeof(*versions));
	memcpy(versions->device, device, range_size(range));
	versions->has_host = host_memory_read_mapped(versions->host, mirror, range);
	versions_find_exchanged(versions, &mirror->baseline, index);
	return true;
}

static void chunk_keep(struct chunk *chunk, const char *bytes, size_t size)
{
	chunk->copy = memcpy(must_allocate(1, size), bytes, size);
}

/* Where both sides have changed a chunk, it is likely that one changed just the part now copied. */
static bool versions_try_splice(struct versions *versions, const struct baseline *baseline,
				size_t index, struct range part, bool is_from_host)
{
	const char *inside = is_from_host ? versions->host : versions->device;

	memcpy(versions->exchanged, is_from_host ? versions->device : versions->host, CHUNK);
	memcpy(versions->exchanged + part.begin, inside + part.begin, range_size(part));
	return baseline_matches(baseline, index, versions->exchanged);
}

/* The rest of a chunk that is exchanged in part keeps its old bytes, which a hash cannot do. */
static void baseline_split_chunk(struct mirror *mirror, size_t index, struct range range)
{
	struct baseline *baseline = &mirror->baseline;
	struct chunk *chunk = baseline_chunk(baseline, index);
	struct range whole = baseline_chunk_range(baseline, index);
	struct range part = range_within(range, whole);
	struct versions versions;

	if (chunk->copy || range_size(part) == range_size(whole))
		return;
	if (!chunk->hash || !baseline_read_versions(mirror, index, &versions))
		poison_fill(versions.exchanged, range_size(whole), 0);
	/* If neither guess holds, the second leaves the host's bytes around the part. */
	else if (!versions.is_exact && !versions_try_splice(&versions, baseline, index, part, true))
		versions_try_splice(&versions, baseline, index, part, false);
	chunk_keep(chunk, versions.exchanged, range_size(whole));
}

void baseline_prepare(struct mirror *mirror, struct range range)
{
	baseline_split_chunk(mirror, range.begin / CHUNK, range);
	baseline_split_chunk(mirror, (range.end - 1) / CHUNK, range);
}

void baseline_record(struct baseline *baseline, struct range range, const char *bytes,
		     const uint64_t *hashes)
{
	FOR_EACH_CHUNK(index, range) {
		struct chunk *chunk = baseline_chunk(baseline, index);
		struct range part = range_common(range, baseline_chunk_range(baseline, index));
		const char *source = bytes + (part.begin - range.begin);
		/* Programs treat an array's ends on their own, as boundaries and halos. */
		bool is_end = !index || part.end == baseline->size;

		chunk->host_seen = 0;
		if (chunk->copy)
			memcpy(chunk->copy + part.begin % CHUNK, source, range_size(part));
		else if (!hashes || is_end)
			chunk_keep(chunk, source, range_size(part));
		else
			chunk->hash = hashes[index - range.begin / CHUNK];
	}
}

void baseline_adopt_device(struct mirror *mirror)
{
	struct baseline *baseline = &mirror->baseline;

	for (size_t index = 0; index < baseline_chunk_count(baseline); index++) {
		struct range range = baseline_chunk_range(baseline, index);
		const char *bytes = mirror_view(mirror, range);

		if (!bytes)
			return;

		uint64_t hash = bytes_hash(bytes, range_size(range));

		baseline_record(baseline, range, bytes,
				baseline->size > SMALL_TRANSFER ? &hash : NULL);
	}
}

void baseline_free(struct baseline *baseline)
{
	for (size_t index = 0; baseline->chunks && index < baseline_chunk_count(baseline); index++)
		free(baseline->chunks[index].copy);
	free(baseline->chunks);
}
