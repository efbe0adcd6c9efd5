#include "src/check/memory/changes.h"

#include <string.h>

#include "src/check/base/bytes.h"
#include "src/check/base/poison.h"
#include "src/check/base/sampling.h"
#include "src/check/memory/host_memory.h"
#include "src/check/memory/outdated.h"

#define READ_AHEAD (32 * CHUNK)

#define FOR_EACH_LINE(at, range) for (size_t at = 0; at < range_size(range); at += MARKS_PER_WORD)

/* A last chunk needs the padding that its snapshot has. */
static const char *padded(const char *bytes, size_t size)
{
	static char copy[CHUNK];

	if (size == CHUNK)
		return bytes;
	memset(copy + round_down(size, MARKS_PER_WORD), 0, MARKS_PER_WORD);
	return memcpy(copy, bytes, size);
}

static void adopt_host(struct mirror *mirror, size_t index)
{
	char bytes[CHUNK];

	if (!mirror->snapshot.chunks[index].host &&
	    host_memory_read_mapped(bytes, mirror, snapshot_chunk_range(&mirror->snapshot, index)))
		snapshot_set_host(&mirror->snapshot, index, bytes);
}

static void adopt_device(struct mirror *mirror, size_t index)
{
	const char *bytes =
		mirror->snapshot.chunks[index].device
			? NULL
			: mirror_view(mirror, snapshot_chunk_range(&mirror->snapshot, index));

	if (bytes)
		snapshot_set_device(&mirror->snapshot, index, bytes);
}

void changes_follow(struct mirror *mirror)
{
	if (mirror->is_lasting)
		return;
	mirror->is_lasting = true;
	if (mirror->block)
		mirror->block->is_lasting = true;
	if (!host_memory_exists((uintptr_t)mirror))
		sampling_admit(BLIND_unreadable_host, 0, 0, 0);
	else if (!snapshot_start(&mirror->snapshot))
		mirror_admit(mirror, BLIND_memory);
}

/* Each side's loader and constructors put that side's own addresses in a global. */
static void global_mark_addresses(struct mirror *mirror, struct range whole)
{
	const char *host = (const char *)mirror->host.begin + whole.begin;
	const char *device = mirror_view(mirror, whole);
	uintptr_t value;

	if (!device || !memcmp(host, device, range_size(whole)))
		return;
	for (size_t at = 0; at + sizeof(value) <= range_size(whole); at += sizeof(value)) {
		static const char null[sizeof(value)];

		memcpy(&value, host + at, sizeof(value));
		if (memcmp(device + at, null, sizeof(value)) != 0 &&
		    memcmp(device + at, &value, sizeof(value)) != 0 && host_memory_exists(value))
			marks_set(&mirror->pointers, range_at(whole.begin + at, sizeof(value)));
	}
}

void changes_follow_global(struct mirror *mirror)
{
	changes_follow(mirror);
	mirror->interest = INTEREST_SENT;
	mirror->is_device_known = true;
	FOR_EACH_CHUNK(index, mirror_offsets(mirror)) {
		const struct range whole = snapshot_chunk_range(&mirror->snapshot, index);
		const char *bytes =
			changes_are_followed(mirror) ? mirror_view(mirror, whole) : NULL;

		if (bytes)
			snapshot_set_both(&mirror->snapshot, whole, bytes);
		global_mark_addresses(mirror, whole);
	}
}

/* What a look at the host has found so far: whether any byte is of each kind. */
struct host_changes {
	bool is_stale, has_caught_up;
};

static void compare_host_line(struct mirror *mirror, size_t offset, const char *bytes,
			      struct host_changes *found)
{
	const struct chunk *chunk = &mirror->snapshot.chunks[offset / CHUNK];
	const char *device = chunk->device + offset % CHUNK;
	const uint64_t changed = bytes_differing(bytes, chunk->host + offset % CHUNK) &
				 ~marks_word(&mirror->pointers, offset);

	if (!changed)
		return;

	const uint64_t unequal = bytes_differing(bytes, device);
	const uint64_t unfetched = marks_word(&mirror->unfetched, offset);
	/* Where both sides have changed a chunk unseen, either may have been the later. */
	const bool is_ordered = !mirror->unseen_kernels || !chunk->has_device_change;
	const uint64_t stale = is_ordered ? changed & unequal & ~poison_marks(device) : 0;

	found->is_stale |= stale != 0;
	found->has_caught_up |= (changed & unfetched & ~unequal) != 0;
	mirror->staleness.has_plain_change |= (stale & ~unfetched) != 0;
	marks_remove_word(&mirror->unfetched, offset, changed);
	marks_remove_word(&mirror->stale, offset, changed);
	marks_add_word(&mirror->stale, offset, stale);
}

static void compare_host_chunk(struct mirror *mirror, size_t index, const char *bytes,
			       struct host_changes *found)
{
	struct chunk *chunk = &mirror->snapshot.chunks[index];
	const struct range whole = snapshot_chunk_range(&mirror->snapshot, index);

	if (!chunk->host || memcmp(bytes, chunk->host, range_size(whole)) != 0) {
		bytes = padded(bytes, range_size(whole));
		if (chunk->host && chunk->device)
			FOR_EACH_LINE(at, whole)
				compare_host_line(mirror, whole.begin + at, bytes + at, found);
		snapshot_set_host(&mirror->snapshot, index, bytes);
		mirror->quiet_looks = 0;
	}
	chunk->has_device_change = false;
}

static void note_new_staleness(struct mirror *mirror, uint64_t task)
{
	if (!mirror->is_stale)
		mirror->staleness.doubt = mirror->unseen_kernels;
	mirror->staleness.is_unconfirmed |= !mirror->is_device_known;
	mirror->staleness.since_task = task;
	if (!mirror->staleness.doubt)
		mirror->staleness.launches = 0;
	mirror_set_stale(mirror, true);
}

void changes_look_at_host(struct mirror *mirror, uint64_t task)
{
	static char bytes[READ_AHEAD];
	struct host_changes found = {0};

	mirror->quiet_looks++;
	if (is_exact) {
		const struct outdated_look look = outdated_look(mirror, ON_HOST, LABEL_QUIET);

		found = (struct host_changes){look.has_changes, look.has_caught_up};
	}
	for (size_t at = 0; !is_exact && at < range_size(mirror->host); at += READ_AHEAD) {
		const struct range part =
			range_common(range_at(at, READ_AHEAD), mirror_offsets(mirror));

		if (host_memory_read_mapped(bytes, mirror, part))
			FOR_EACH_CHUNK(index, part)
				compare_host_chunk(mirror, index, bytes + (index * CHUNK - at),
						   &found);
	}
	if (found.is_stale)
		note_new_staleness(mirror, task);
	else if (found.has_caught_up && !marks_any(&mirror->unfetched, mirror_offsets(mirror)))
		EMIT(host_caught_up, .mapping = mirror->id.begin);
	mirror->unseen_kernels = 0;
	mirror->host_seen_at_task = task;
}

/* `lines` has the chunk's fresh bytes, a word for each line. */
static void fresh_add_chunk(struct fresh_changes *fresh, const struct mirror *mirror,
			    struct range whole, const uint64_t *lines)
{
	const size_t middle = range_size(mirror->host) / 2;
	const size_t wanted = mirror->passed_on - 1;
	const bool is_drawn = range_size(whole) && bytes_random() % (fresh->chunks + 1) == 0;
	const size_t drawn = whole.begin + (is_drawn ? bytes_random() % range_size(whole) : 0);
	bool is_first = true;

	FOR_EACH_LINE(at, whole) {
		const uint64_t word = lines[at / MARKS_PER_WORD];

		if (!word)
			continue;

		const size_t first = whole.begin + at + __builtin_ctzll(word);

		if (!range_size(fresh->span) ||
		    distance(first, middle) < distance(fresh->middle, middle))
			fresh->middle = first;
		if (is_drawn && (is_first || first <= drawn))
			fresh->random = first;
		if (!range_size(fresh->span) || fresh->passed_on < wanted)
			fresh->passed_on = first;
		span_add_word(&fresh->span, whole.begin + at, word);
		is_first = false;
	}
	fresh->chunks += !is_first;
}

/* Returns the bytes that have changed, and that the host lacks. */
static uint64_t compare_device_line(struct mirror *mirror, size_t offset, const char *bytes)
{
	const struct chunk *chunk = &mirror->snapshot.chunks[offset / CHUNK];
	const uint64_t changed = bytes_differing(bytes, chunk->device + offset % CHUNK) &
				 ~marks_word(&mirror->pointers, offset);

	if (!changed)
		return 0;

	const uint64_t unfetched = changed & bytes_differing(bytes, chunk->host + offset % CHUNK);

	marks_remove_word(&mirror->stale, offset, changed);
	marks_remove_word(&mirror->unfetched, offset, changed & ~unfetched);
	marks_add_word(&mirror->unfetched, offset, unfetched);
	return unfetched;
}

static void compare_device_chunk(struct mirror *mirror, size_t index, const char *bytes,
				 struct fresh_changes *fresh)
{
	struct chunk *chunk = &mirror->snapshot.chunks[index];
	const struct range whole = snapshot_chunk_range(&mirror->snapshot, index);
	uint64_t lines[CHUNK / MARKS_PER_WORD];

	if (chunk->device && !memcmp(bytes, chunk->device, range_size(whole)))
		return;
	mirror->quiet_looks = 0;
	adopt_host(mirror, index);
	bytes = padded(bytes, range_size(whole));
	if (chunk->device && chunk->host) {
		FOR_EACH_LINE(at, whole)
			lines[at / MARKS_PER_WORD] =
				compare_device_line(mirror, whole.begin + at, bytes + at);
		fresh_add_chunk(fresh, mirror, whole, lines);
		chunk->has_device_change = true;
	}
	/* A value that was overwritten unseen keeps some of its bytes. */
	if (mirror->staleness.is_unconfirmed)
		marks_clear(&mirror->stale, whole);
	snapshot_set_device(&mirror->snapshot, index, bytes);
}

struct fresh_changes changes_look_at_device(struct mirror *mirror)
{
	struct fresh_changes fresh = {0};

	if (is_exact) {
		outdated_look(mirror, ON_DEVICE, LABEL_QUIET);
		mirror->is_device_known = true;
		return fresh;
	}
	FOR_EACH_CHUNK(index, mirror_offsets(mirror)) {
		const char *bytes =
			mirror_view(mirror, snapshot_chunk_range(&mirror->snapshot, index));

		if (!bytes)
			return (struct fresh_changes){0};
		compare_device_chunk(mirror, index, bytes, &fresh);
	}
	mirror->is_device_known = true;
	mirror->staleness.is_unconfirmed = false;
	return fresh;
}

void changes_record_exchange(struct mirror *mirror, struct range offsets, const char *bytes)
{
	const size_t ends[] = {offsets.begin / CHUNK, (offsets.end - 1) / CHUNK};

	snapshot_set_both(&mirror->snapshot, offsets, bytes);
	for (size_t end = 0; end < LENGTH(ends); end++) {
		adopt_host(mirror, ends[end]);
		adopt_device(mirror, ends[end]);
	}
	marks_clear(&mirror->stale, offsets);
	marks_clear(&mirror->unfetched, offsets);
	mirror->quiet_looks = 0;
	if (range_size(offsets) != range_size(mirror->host))
		return;
	mirror->is_device_known = true;
	mirror->unseen_kernels = 0;
	mirror_set_stale(mirror, false);
}

struct range changes_stale_span(struct mirror *mirror)
{
	const struct range span = marks_span(&mirror->stale, mirror_offsets(mirror));

	if (!range_size(span))
		mirror_set_stale(mirror, false);
	return span;
}
