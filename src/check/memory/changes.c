#include "src/check/memory/changes.h"

#include <string.h>

#include "src/check/base/bytes.h"
#include "src/check/base/poison.h"
#include "src/check/memory/host_memory.h"

#define FOR_EACH_LINE(at, range) for (size_t at = 0; at < range_size(range); at += MARKS_PER_WORD)

/* Where the host's bytes differ from both other versions. */
static uint64_t versions_stale(const struct versions *versions, size_t at)
{
	uint64_t unequal = bytes_differing(versions->host + at, versions->device + at);

	if (!versions->is_exact)
		return unequal;
	return unequal & bytes_differing(versions->host + at, versions->exchanged + at) &
	       ~poison_marks(versions->exchanged + at);
}

static uint64_t versions_device_changed(const struct versions *versions, size_t at)
{
	return bytes_differing(versions->device + at, versions->exchanged + at) &
	       ~poison_marks(versions->device + at);
}

static void chunk_mark_stale(struct mirror *mirror, size_t index, struct range part)
{
	struct range whole = baseline_chunk_range(&mirror->baseline, index);
	struct versions versions;
	bool has_marks = false;

	if (!baseline_read_versions(mirror, index, &versions))
		return;
	/* Only the item's own section is sure to be readable, and only it was asked for. */
	memcpy(versions.host, versions.device, CHUNK);
	memcpy(versions.host + part.begin % CHUNK, (const char *)mirror->host.begin + part.begin,
	       range_size(part));
	marks_clear(&mirror->stale, part);
	FOR_EACH_LINE(at, whole) {
		uint64_t stale = versions_stale(&versions, at) &
				 ~marks_word(&mirror->pointers, whole.begin + at);

		marks_add_word(&mirror->stale, whole.begin + at, stale);
		has_marks |= stale != 0;
		if (versions.is_exact && stale & ~versions_device_changed(&versions, at))
			mirror->has_plain_change = true;
	}
	if (has_marks && !versions.is_exact)
		mirror->inexact_chunks++;
}

/* `host` is the host's version of that chunk. */
static bool host_is_unchanged(const struct mirror *mirror, size_t index, struct range part,
			      const char *host)
{
	const char *copy = mirror->baseline.chunks[index].copy;
	size_t at = part.begin % CHUNK;

	if (copy)
		return !memcmp(host + at, copy + at, range_size(part));
	return baseline_matches(&mirror->baseline, index, host);
}

static void chunk_find_stale(struct mirror *mirror, size_t index, struct range part)
{
	struct chunk *chunk = &mirror->baseline.chunks[index];
	uint64_t seen = 0;

	if (host_is_unchanged(mirror, index, part,
			      (const char *)mirror->host.begin + index * CHUNK))
		marks_clear(&mirror->stale, part);
	else
		seen = bytes_hash((const char *)mirror->host.begin + part.begin, range_size(part));
	/* A change is marked once, so that it stays settled when a kernel overwrites those bytes.
	 */
	if (seen && seen != chunk->host_seen)
		chunk_mark_stale(mirror, index, part);
	chunk->host_seen = seen;
}

struct range changes_find_stale(struct mirror *mirror, struct range offsets)
{
	if (mirror->has_lost_host)
		return (struct range){0};
	FOR_EACH_CHUNK(index, offsets) {
		struct range whole = baseline_chunk_range(&mirror->baseline, index);

		if (baseline_has_chunk(&mirror->baseline, index))
			chunk_find_stale(mirror, index, range_common(offsets, whole));
	}

	struct range span = marks_span(&mirror->stale, offsets);

	if (range_size(span))
		mirror_set_stale(mirror, true);
	return span;
}

/* No clause has named the host's memory this time, so it may be gone. */
static bool host_has_undone(const struct mirror *mirror, size_t index, struct range part)
{
	struct range whole = baseline_chunk_range(&mirror->baseline, index);
	char host[CHUNK];

	return host_memory_read_mapped(host, mirror, whole) &&
	       host_is_unchanged(mirror, index, part, host);
}

/* It stops at the first change that stands, so that a launch does not read them all. */
struct range changes_still_stale(struct mirror *mirror)
{
	struct range span = marks_span(&mirror->stale, mirror_offsets(mirror));

	FOR_EACH_CHUNK(index, span) {
		struct range part =
			marks_span(&mirror->stale, baseline_chunk_range(&mirror->baseline, index));

		if (!range_size(part))
			continue;
		if (!host_has_undone(mirror, index, part))
			return (struct range){part.begin, span.end};
		marks_clear(&mirror->stale, part);
		mirror->baseline.chunks[index].host_seen = 0;
	}
	return (struct range){0};
}

/* A program that attaches a pointer by hand does not want the device's value back. */
static uint64_t without_device_addresses(uint64_t changed, const char *line)
{
	uintptr_t value;

	for (size_t at = 0; at < MARKS_PER_WORD; at += sizeof(value)) {
		uint64_t word = UINT64_C(0xff) << at;

		memcpy(&value, line + at, sizeof(value));
		if (changed & word && address_is_on_device(value))
			changed &= ~word;
	}
	return changed;
}

/* Adds the chunk's bytes that the device has changed and the host lacks; of `only`, if not NULL. */
static void chunk_add_unfetched(struct mirror *mirror, size_t index, const struct marks *only,
				struct range *span)
{
	struct range whole = baseline_chunk_range(&mirror->baseline, index);
	struct versions versions;

	if (only && !marks_any(only, whole))
		return;

	const char *device = mirror_view(mirror, whole);

	if (!device || baseline_matches(&mirror->baseline, index, device) ||
	    !baseline_read_versions(mirror, index, &versions))
		return;
	FOR_EACH_LINE(at, whole) {
		uint64_t changed = versions_device_changed(&versions, at) &
				   ~marks_word(&mirror->pointers, whole.begin + at);

		if (versions.has_host)
			changed &= bytes_differing(versions.device + at, versions.host + at);
		if (only)
			changed &= marks_word(only, whole.begin + at);
		span_add_word(span, whole.begin + at,
			      without_device_addresses(changed, versions.device + at));
	}
}

/* Searches from both ends, so that it need not read what lies between the outermost changes. */
static bool changes_emit_unfetched(struct mirror *mirror, const struct marks *only)
{
	size_t end = round_up(range_size(mirror->host), CHUNK) / CHUNK;
	size_t begin = 0;
	struct range span = {0};

	if (mirror->equal_at == mirror->layer->activity)
		return false;
	while (begin < end && !range_size(span))
		chunk_add_unfetched(mirror, begin++, only, &span);
	while (begin < end && span.end <= begin * CHUNK)
		chunk_add_unfetched(mirror, --end, only, &span);
	if (range_size(span))
		EMIT(unfetched_change, .mapping = mirror->id.begin, .offset = span.begin,
		     .size = range_size(span), .requested = only != NULL);
	return range_size(span) != 0;
}

void changes_report_requested(struct mirror *mirror)
{
	if (mirror->requested.words)
		changes_emit_unfetched(mirror, &mirror->requested);
	marks_free(&mirror->requested);
}

void changes_report_unfetched(struct mirror *mirror)
{
	if (mirror->requested.words && changes_emit_unfetched(mirror, &mirror->requested))
		return;
	if (!mirror->block || mirror->was_read_by_routine)
		return;
	/* Proving that a large input is unchanged costs as much as sending it did. */
	if (range_size(mirror->host) <= SMALL_TRANSFER ||
	    occasion_is_sampled(occasion_count(0, block_origin(mirror->block), OCCASION_DISCARD)))
		changes_emit_unfetched(mirror, NULL);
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

void changes_start_global(struct mirror *mirror)
{
	baseline_adopt_device(mirror);
	FOR_EACH_CHUNK(index, mirror_offsets(mirror))
		global_mark_addresses(mirror, baseline_chunk_range(&mirror->baseline, index));
}
