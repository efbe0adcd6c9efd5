#include "src/check/memory/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "src/check/base/byte_marks.h"
#include "src/check/base/spare_memory.h"

static size_t chunk_count(const struct snapshot *snapshot)
{
	return round_up(snapshot->size, CHUNK) / CHUNK;
}

/* Two copies, and the marks. */
static size_t most_memory(const struct snapshot *snapshot)
{
	return 2 * snapshot->size + snapshot->size / 2;
}

bool snapshot_start(struct snapshot *snapshot)
{
	if (!spare_memory_take(most_memory(snapshot)))
		return false;
	snapshot->chunks = must_allocate(chunk_count(snapshot), sizeof(struct chunk));
	return true;
}

static void chunk_drop_device(struct chunk *chunk)
{
	if (chunk->device != chunk->host)
		free(chunk->device);
	chunk->device = NULL;
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot->chunks)
		return;
	for (size_t index = 0; index < chunk_count(snapshot); index++) {
		chunk_drop_device(&snapshot->chunks[index]);
		free(snapshot->chunks[index].host);
	}
	free(snapshot->chunks);
	snapshot->chunks = NULL;
	spare_memory_give_back(most_memory(snapshot));
}

static void set_copy(char **copy, const char *other, const char *bytes, size_t size)
{
	if (!*copy || *copy == other)
		*copy = must_allocate(1, round_up(size, MARKS_PER_WORD));
	memcpy(*copy, bytes, size);
}

void snapshot_set_host(struct snapshot *snapshot, size_t index, const char *bytes)
{
	struct chunk *chunk = &snapshot->chunks[index];

	set_copy(&chunk->host, chunk->device, bytes,
		 range_size(snapshot_chunk_range(snapshot, index)));
}

void snapshot_set_device(struct snapshot *snapshot, size_t index, const char *bytes)
{
	struct chunk *chunk = &snapshot->chunks[index];

	set_copy(&chunk->device, chunk->host, bytes,
		 range_size(snapshot_chunk_range(snapshot, index)));
}

void snapshot_set_both(struct snapshot *snapshot, struct range offsets, const char *bytes)
{
	FOR_EACH_CHUNK(index, offsets) {
		struct chunk *chunk = &snapshot->chunks[index];
		const struct range whole = snapshot_chunk_range(snapshot, index);
		const struct range part = range_common(offsets, whole);
		const char *source = bytes + (part.begin - offsets.begin);

		if (range_size(part) == range_size(whole)) {
			chunk_drop_device(chunk);
			snapshot_set_host(snapshot, index, source);
			*chunk = (struct chunk){chunk->host, chunk->host, false};
			continue;
		}
		if (chunk->host)
			memcpy(chunk->host + part.begin % CHUNK, source, range_size(part));
		if (chunk->device)
			memcpy(chunk->device + part.begin % CHUNK, source, range_size(part));
	}
}
