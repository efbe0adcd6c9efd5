#include "src/check/memory/discards.h"

#include <string.h>

#include "src/check/base/bytes.h"
#include "src/check/base/poison.h"
#include "src/check/base/sampling.h"
#include "src/check/memory/changes.h"
#include "src/check/memory/host_memory.h"

/* Proving that a large input is unchanged costs as much as sending it did. */
#define ALWAYS_COMPARED ((size_t)64 << 10)

/* A program that attaches a pointer by hand does not want the device's value back. */
static uint64_t without_device_addresses(uint64_t changed, const char *line)
{
	uintptr_t value;

	for (size_t at = 0; at < MARKS_PER_WORD; at += sizeof(value)) {
		uint64_t word = UINT64_C(0xff) << at;

		memcpy(&value, line + at, sizeof(value));
		if (changed & word && value >> 16 && address_is_on_device(value))
			changed &= ~word;
	}
	return changed;
}

/* Within one construct the host changes nothing, so there the two sides need only be compared. */
static void chunk_add_unfetched(struct mirror *mirror, size_t index, const struct marks *only,
				struct range *span)
{
	const struct range whole = snapshot_chunk_range(&mirror->snapshot, index);
	const bool is_marked = changes_are_followed(mirror);

	if ((only && !marks_any(only, whole)) ||
	    (is_marked && !marks_any(&mirror->unfetched, whole)))
		return;

	const char *view = mirror_view(mirror, whole);
	char device[CHUNK] = {0}, host[CHUNK] = {0};

	if (!view || (!is_marked && !host_memory_read_mapped(host, mirror, whole)))
		return;
	memcpy(device, view, range_size(whole));
	for (size_t at = 0; at < range_size(whole); at += MARKS_PER_WORD) {
		uint64_t changed = is_marked ? marks_word(&mirror->unfetched, whole.begin + at)
					     : bytes_differing(device + at, host + at);

		if (changed)
			changed &= ~poison_marks(device + at) &
				   ~marks_word(&mirror->pointers, whole.begin + at);
		if (only)
			changed &= marks_word(only, whole.begin + at);
		if (changed)
			span_add_word(span, whole.begin + at,
				      without_device_addresses(changed, device + at));
	}
}

/* This spares a small input the guarded read of the host's side. */
static bool is_as_exchanged(struct mirror *mirror)
{
	const char *view = mirror->exchanged_hash && !is_exact
				   ? mirror_view(mirror, mirror_offsets(mirror))
				   : NULL;

	return view && bytes_hash(view, range_size(mirror->host)) == mirror->exchanged_hash;
}

static bool may_have_unfetched(struct mirror *mirror)
{
	if (!mirror->is_lasting)
		return mirror->equal_at != mirror->layer->activity && !is_as_exchanged(mirror);
	if (!changes_are_followed(mirror))
		return false;
	/* A library may have written the device's bytes; only a kernel's are of interest. */
	if (!mirror->is_device_known && mirror->reached_at)
		changes_look_at_device(mirror);
	if (!marks_any(&mirror->unfetched, mirror_offsets(mirror)))
		return false;
	changes_look_at_host(mirror, 0);
	return true;
}

/* Searches from both ends, so that it need not read what lies between the outermost changes. */
static bool emit_unfetched(struct mirror *mirror, const struct marks *only)
{
	size_t end = round_up(range_size(mirror->host), CHUNK) / CHUNK;
	size_t begin = 0;
	struct range span = {0};

	if (!may_have_unfetched(mirror))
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

void discards_report_requested(struct mirror *mirror)
{
	if (mirror->requested.words)
		emit_unfetched(mirror, &mirror->requested);
	marks_free(&mirror->requested);
}

void discards_report(struct mirror *mirror)
{
	if (mirror->requested.words && emit_unfetched(mirror, &mirror->requested))
		return;
	if (!mirror->block || mirror->was_read_by_routine ||
	    mirror->equal_at == mirror->layer->activity)
		return;
	if (mirror->is_lasting || range_size(mirror->host) <= ALWAYS_COMPARED ||
	    occasion_is_sampled(occasion_count(0, mirror_origin(mirror), OCCASION_DISCARD)))
		emit_unfetched(mirror, NULL);
	else
		mirror_admit(mirror, BLIND_repeats);
}
