#include "src/check/memory/outdated.h"

#include <stdlib.h>
#include <string.h>

#include "src/check/base/poison.h"

#define READ_AHEAD (64 * CHUNK)
/* A fence closes so many bytes in the first words, and as many again spread over the rest. */
#define FIRST_FENCED ((size_t)24)
#define GROUP ((size_t)4)

_Static_assert(CHUNK == LINES_SIZE, "a chunk's marks are one struct lines");

static struct range_set leftovers;

static enum copy_side other_side(enum copy_side side)
{
	return side == ON_HOST ? ON_DEVICE : ON_HOST;
}

static struct marks *marks_of(struct mirror *mirror, enum copy_side side)
{
	return side == ON_HOST ? &mirror->unfetched : &mirror->stale;
}

/* Memcheck knows nothing of a GPU's memory. */
static bool can_taint(const struct mirror *mirror, enum copy_side side)
{
	return side == ON_HOST ? !mirror->has_lost_host : mirror->layer->is_host;
}

/* Empty where there is nothing to taint. */
static struct range addresses_of(const struct mirror *mirror, enum copy_side side,
				 struct range offsets)
{
	const uintptr_t begin = side == ON_HOST ? mirror->host.begin : mirror->device.begin;

	return range_at(begin + offsets.begin, can_taint(mirror, side) ? range_size(offsets) : 0);
}

static const char *snapshot_of(const struct mirror *mirror, enum copy_side side, size_t index)
{
	const struct chunk *chunk = &mirror->snapshot.chunks[index];

	return side == ON_HOST ? chunk->host : chunk->device;
}

static void snapshot_set(struct mirror *mirror, enum copy_side side, size_t index,
			 const char *bytes)
{
	(side == ON_HOST ? snapshot_set_host : snapshot_set_device)(&mirror->snapshot, index,
								    bytes);
}

static void remove_fence(struct mirror *mirror, enum copy_side side)
{
	fence_remove(&mirror->exact.fences[side]);
}

static bool read_host(const struct mirror *mirror, char *to, struct range offsets)
{
	return !mirror->has_lost_host &&
	       lines_read(to, mirror->host.begin + offsets.begin, range_size(offsets));
}

/* One chunk of a look. */
struct comparison {
	struct mirror *mirror;
	enum copy_side side;
	size_t index;
	struct range offsets;
	const char *bytes; /* What the side has now. */
	struct lines changed, undefined;

	struct lines outdate, restore; /* What becomes of the other side's bytes, */
	struct lines caught_up;	       /* and which of this one's are right after all. */
};

/* Where the device still has poison, it is not stale but unwritten. */
static uint64_t exempt_bytes(const struct comparison *chunk, size_t at)
{
	const char *device = snapshot_of(chunk->mirror, ON_DEVICE, chunk->index);

	return chunk->side == ON_HOST ? poison_marks(device + at) : 0;
}

/* Values differ in ever other bytes, so a byte is restored only with its whole group. */
static void compare_line(struct comparison *chunk, size_t line, uint64_t unequal)
{
	const size_t at = line * MARKS_PER_WORD, offset = chunk->offsets.begin + at;
	struct marks *own = marks_of(chunk->mirror, chunk->side);
	struct marks *others = marks_of(chunk->mirror, other_side(chunk->side));
	const uint64_t old = marks_word(own, offset), lacked = marks_word(others, offset);
	const uint64_t undefined = chunk->undefined.words[line];
	const uint64_t changed = chunk->changed.words[line];
	/* Arithmetic on an outdated value changes some of its bytes, and leaves all undefined. */
	const uint64_t written = (changed | (old & (~undefined | whole_groups(changed)))) &
				 ~marks_word(&chunk->mirror->pointers, offset);
	const uint64_t equal = whole_groups(written) & ~whole_groups(unequal);

	if (!written)
		return;
	chunk->outdate.words[line] = written & unequal & ~lacked & ~exempt_bytes(chunk, at);
	chunk->restore.words[line] = equal & lacked;
	chunk->caught_up.words[line] = equal & whole_groups(old) & undefined;
	marks_remove_word(own, offset, written);
	marks_remove_word(others, offset, equal);
	marks_add_word(others, offset, chunk->outdate.words[line]);
}

/* The host may have written the same bytes unseen. Then either side may have been the later. */
static void drop_unordered(struct comparison *chunk)
{
	static char host[CHUNK];
	struct lines changed;
	struct mirror *mirror = chunk->mirror;
	char *known = mirror->snapshot.chunks[chunk->index].host;

	if (!read_host(mirror, host, chunk->offsets) ||
	    !lines_differing(&changed, host, known, range_size(chunk->offsets)))
		return;
	FOR_EACH_LINE_WORD(line) {
		const uint64_t both = whole_groups(changed.words[line]) &
				      whole_groups(chunk->changed.words[line]);

		if (!both)
			continue;
		chunk->outdate.words[line] &= ~both;
		marks_remove_word(&mirror->unfetched, chunk->offsets.begin + line * MARKS_PER_WORD,
				  both);
		for (uint64_t rest = both & changed.words[line]; rest; rest &= rest - 1) {
			const size_t at = line * MARKS_PER_WORD + __builtin_ctzll(rest);

			known[at] = host[at];
		}
	}
}

/* A program that attaches a pointer by hand gives each side its own value. */
static void mark_device_addresses(const struct comparison *chunk)
{
	struct mirror *mirror = chunk->mirror;
	const uintptr_t bytes = (uintptr_t)chunk->bytes;
	struct range rest = range_at(bytes, range_size(chunk->offsets));

	for (; (rest.begin = lines_find_word(rest, mirror->layer->extent)) < rest.end;
	     rest.begin++) {
		const size_t at = rest.begin - bytes;

		if (chunk->changed.words[at / MARKS_PER_WORD] >> at % MARKS_PER_WORD & 0xff &&
		    address_is_on_device(*(const uintptr_t *)rest.begin))
			marks_set(&mirror->pointers,
				  range_at(chunk->offsets.begin + at, sizeof(uintptr_t)));
	}
}

static bool has_overwritten(const struct lines *old, const struct lines *undefined)
{
	FOR_EACH_LINE_WORD(line)
		if (old->words[line] & ~undefined->words[line])
			return true;
	return false;
}

/* False if nothing has been written. */
static bool find_writes(struct comparison *chunk)
{
	struct mirror *mirror = chunk->mirror;
	const struct marks *marks = marks_of(mirror, chunk->side);
	const struct range addresses = addresses_of(mirror, chunk->side, chunk->offsets);
	struct lines old;

	lines_differing(&chunk->changed, chunk->bytes,
			snapshot_of(mirror, chunk->side, chunk->index), range_size(chunk->offsets));
	if (!lines_of_marks(&old, marks, chunk->offsets.begin) || !range_size(addresses) ||
	    !taint_get(addresses, &chunk->undefined))
		chunk->undefined = old;
	return lines_any(&chunk->changed) || has_overwritten(&old, &chunk->undefined);
}

static void apply(const struct comparison *chunk, uint32_t label, struct outdated_look *found)
{
	const enum copy_side other = other_side(chunk->side);
	const struct range theirs = addresses_of(chunk->mirror, other, chunk->offsets);
	const bool has_changes = lines_any(&chunk->outdate);

	if (range_size(theirs) && (has_changes || lines_any(&chunk->restore))) {
		remove_fence(chunk->mirror, other);
		taint_clear(theirs, &chunk->restore);
		taint_set(theirs, &chunk->outdate, label);
	}
	taint_clear(addresses_of(chunk->mirror, chunk->side, chunk->offsets), &chunk->caught_up);
	found->has_changes |= has_changes;
	found->has_caught_up |= lines_any(&chunk->caught_up);
}

static void compare_chunk(struct comparison *chunk, uint32_t label, struct outdated_look *found)
{
	const char *other = snapshot_of(chunk->mirror, other_side(chunk->side), chunk->index);
	struct lines unequal;

	if (!find_writes(chunk))
		return;
	if (chunk->side == ON_DEVICE)
		mark_device_addresses(chunk);
	lines_differing(&unequal, chunk->bytes, other, range_size(chunk->offsets));
	for (size_t line = 0; line * MARKS_PER_WORD < range_size(chunk->offsets); line++)
		compare_line(chunk, line, unequal.words[line]);
	snapshot_set(chunk->mirror, chunk->side, chunk->index, chunk->bytes);
	if (chunk->side == ON_DEVICE && lines_any(&chunk->outdate))
		drop_unordered(chunk);
	apply(chunk, label, found);
}

static void adopt_host(struct mirror *mirror, size_t index)
{
	static char host[CHUNK];

	if (!snapshot_of(mirror, ON_HOST, index) &&
	    read_host(mirror, host, snapshot_chunk_range(&mirror->snapshot, index)))
		snapshot_set_host(&mirror->snapshot, index, host);
}

static void look_at_chunk(struct mirror *mirror, enum copy_side side, size_t index,
			  const char *bytes, uint32_t label, struct outdated_look *found)
{
	const struct range offsets = snapshot_chunk_range(&mirror->snapshot, index);
	const char *known = snapshot_of(mirror, side, index);

	if (known && !lines_differing(NULL, bytes, known, range_size(offsets)) &&
	    !marks_any(marks_of(mirror, side), offsets))
		return;
	if (known && side == ON_DEVICE)
		adopt_host(mirror, index);
	if (known && snapshot_of(mirror, other_side(side), index))
		compare_chunk(&(struct comparison){mirror, side, index, offsets, .bytes = bytes},
			      label, found);
	else
		snapshot_set(mirror, side, index, bytes);
}

static void look_at_part(struct mirror *mirror, enum copy_side side, struct range part,
			 const char *bytes, uint32_t label, struct outdated_look *found)
{
	const struct range marked = marks_span(marks_of(mirror, side), part);

	for (size_t index = part.begin / CHUNK; index * CHUNK < part.end; index++) {
		const struct chunk *chunk = &mirror->snapshot.chunks[index];
		const size_t unmarked_end =
			(index * CHUNK < marked.end ? marked.begin : part.end) / CHUNK;

		index += lines_count_equal(bytes + (index * CHUNK - part.begin),
					   side == ON_HOST ? &chunk->host : &chunk->device,
					   sizeof(*chunk),
					   range_size((struct range){index, unmarked_end}));
		if (index * CHUNK < part.end)
			look_at_chunk(mirror, side, index, bytes + (index * CHUNK - part.begin),
				      label, found);
	}
}

struct outdated_look outdated_look(struct mirror *mirror, enum copy_side side, uint32_t label)
{
	static char host[READ_AHEAD];
	struct outdated_look found = {0};

	remove_fence(mirror, side);
	for (size_t at = 0; at < range_size(mirror->host); at += READ_AHEAD) {
		const struct range part =
			range_common(range_at(at, READ_AHEAD), mirror_offsets(mirror));
		const char *bytes = side == ON_DEVICE		    ? mirror_view(mirror, part)
				    : read_host(mirror, host, part) ? host
								    : NULL;

		if (bytes)
			look_at_part(mirror, side, part, bytes, label, &found);
	}
	mirror->exact.has_unlabelled |= side == ON_DEVICE && found.has_changes && !label;
	return found;
}

void outdated_relabel(struct mirror *mirror, enum copy_side side, uint32_t label)
{
	const struct marks *marks = marks_of(mirror, side);
	const struct range span = marks_span(marks, mirror_offsets(mirror));

	remove_fence(mirror, side);
	if (!can_taint(mirror, side))
		return;
	FOR_EACH_CHUNK(index, span) {
		const struct range offsets = snapshot_chunk_range(&mirror->snapshot, index);
		struct lines bytes;

		if (lines_of_marks(&bytes, marks, offsets.begin))
			taint_set(addresses_of(mirror, side, offsets), &bytes, label);
	}
}

void outdated_forgive(struct mirror *mirror, enum copy_side side, struct range offsets)
{
	struct marks *marks = marks_of(mirror, side);
	const struct range span = marks_span(marks, offsets);

	remove_fence(mirror, side);
	FOR_EACH_CHUNK(index, span) {
		const struct range whole = snapshot_chunk_range(&mirror->snapshot, index);
		struct lines bytes, kept;

		lines_of_marks(&bytes, marks, whole.begin);
		marks_clear(marks, range_common(whole, span));
		lines_of_marks(&kept, marks, whole.begin);
		FOR_EACH_LINE_WORD(line)
			bytes.words[line] &= ~kept.words[line];
		if (can_taint(mirror, side))
			taint_clear(addresses_of(mirror, side, whole), &bytes);
	}
}

/* A closed byte counts as defined, so it must be one of the group's that are not outdated. */
static struct range spare_byte(const struct marks *marks, size_t group)
{
	const size_t line = round_down(group, MARKS_PER_WORD);
	const unsigned spare = ~(marks_word(marks, line) >> (group - line)) & ((1U << GROUP) - 1);

	return spare && group + GROUP <= marks->size ? range_at(group + __builtin_ctz(spare), 1)
						     : (struct range){0};
}

static size_t next_marked(const struct marks *marks, struct range rest)
{
	for (size_t at = rest.begin; at < rest.end;
	     at = round_down(at + MARKS_PER_WORD, MARKS_PER_WORD)) {
		const uint64_t word =
			marks_word(marks, round_down(at, MARKS_PER_WORD)) >> at % MARKS_PER_WORD;

		if (word)
			return at + __builtin_ctzll(word);
	}
	return rest.end;
}

void outdated_place_fence(struct mirror *mirror, enum copy_side side, uint32_t label)
{
	if (mirror->exact.fences[side].closed || !label || !can_taint(mirror, side))
		return;

	const struct marks *marks = marks_of(mirror, side);
	struct range rest = marks_span(marks, mirror_offsets(mirror));
	const size_t stride = range_size(rest) / FIRST_FENCED;
	struct range closed[2 * FIRST_FENCED];
	size_t count = 0;

	for (size_t tried = 0; tried < LENGTH(closed) && range_size(rest); tried++) {
		const size_t group = round_down(rest.begin, GROUP);

		closed[count] = addresses_of(mirror, side, spare_byte(marks, group));
		count += range_size(closed[count]);
		rest.begin = group + GROUP + (tried < FIRST_FENCED ? 0 : stride);
		rest.begin = next_marked(marks, rest);
	}
	if (count)
		mirror->exact.fences[side] = fence_place(
			addresses_of(mirror, side, mirror_offsets(mirror)), closed, count, label);
}

void outdated_end(struct mirror *mirror)
{
	const struct range span = marks_span(&mirror->unfetched, mirror_offsets(mirror));
	const struct range left = addresses_of(mirror, ON_HOST, span);

	remove_fence(mirror, ON_HOST);
	remove_fence(mirror, ON_DEVICE);
	if (!range_size(left))
		return;

	struct range *leftover = must_allocate(1, sizeof(*leftover));

	*leftover = left;
	for (struct range *old; (old = range_set_find(&leftovers, *leftover)); free(old)) {
		range_set_remove(&leftovers, old);
		*leftover = range_around(*leftover, *old);
	}
	range_set_add(&leftovers, leftover);
}

void outdated_forgive_leftovers(struct range addresses)
{
	for (struct range *old; (old = range_set_find(&leftovers, addresses)); free(old)) {
		range_set_remove(&leftovers, old);
		taint_clear_range(*old);
	}
}
