#include "src/check/watch/verdicts.h"

#include "src/check/base/poison.h"
#include "src/check/watch/host_reads.h"
#include "src/check/watch/touches.h"

/* A vector load may reach past the bytes that it is meant for. */
#define VECTOR_WIDTH 16

/* Random data holds a lone word of poison once in 16 GB. */
#define LONE_WORD_LIMIT ((size_t)1 << 20)

bool watch_has_stale(const struct watch *watch, struct range addresses)
{
	const struct mirror *mirror = watch->order.subject;

	return watch->order.kind == WATCH_STALE &&
	       marks_any(&mirror->stale,
			 range_within(range_common(addresses, watch->pages), mirror->device));
}

/* While one thread steps, another may overwrite stale bytes unseen, even with the same values. */
static bool may_miss_overwrites(const struct watch *watch)
{
	return watch->saw_overwrite && watch->is_raced;
}

enum stale_use watch_verdict(const struct watch *watch)
{
	if (watch->is_settled)
		return STALE_read;
	if (!watch->is_blind && !watch->is_raced)
		return STALE_unread;
	return watch->saw_overwrite ? STALE_overwritten : STALE_undecided;
}

static bool has_old_value(const struct mirror *mirror, struct range addresses)
{
	const struct range offsets = range_within(addresses, mirror->device);
	bool is_any_stale = false;

	for (size_t at = offsets.begin; at < offsets.end; at++) {
		if (!marks_any(&mirror->stale, range_at(at, 1)))
			continue;
		if (*(const char *)(mirror->device.begin + at) !=
		    mirror->snapshot.chunks[at / CHUNK].device[at % CHUNK])
			return false;
		is_any_stale = true;
	}
	return is_any_stale;
}

static bool stale_judge(struct watch *watch, const struct access *access, struct range page)
{
	struct mirror *mirror = watch->order.subject;

	watch->saw_write |= access->writes && range_holds(mirror->device, access->bytes.begin);
	if (watch_has_stale(watch, access->bytes)) {
		watch->is_settled = access->reads && !may_miss_overwrites(watch) &&
				    has_old_value(mirror, range_common(access->bytes, page));
		if (access->writes && !watch->is_settled) {
			watch->saw_overwrite = true;
			marks_clear(&mirror->stale, range_within(access->bytes, mirror->device));
		}
	}
	return watch_has_stale(watch, page) && !(watch->saw_overwrite && runtime.is_in_team());
}

static bool is_own_poison(const struct block *block, struct range offsets)
{
	const char *bytes = (const char *)block->section.begin;

	for (size_t at = round_down(offsets.begin, POISON_WORD); at < offsets.end;
	     at += POISON_WORD)
		if (!poison_is_at(bytes + at) || poison_tag_at(bytes + at) != block->tag)
			return false;
	return true;
}

/* The run of poison around the offset, as far as it lies within `readable`. */
static struct range poison_run(const struct block *block, struct range readable, size_t offset)
{
	const struct range run = poison_run_around(
		(const char *)block->section.begin + readable.begin, range_size(readable),
		round_down(offset, POISON_WORD) - readable.begin);

	return range_at(readable.begin + run.begin, range_size(run));
}

static bool access_uses_value(const struct access *access, const struct block *block)
{
	return access->reads && !access->masks && !access->is_by_libc &&
	       (range_size(access->bytes) >= POISON_WORD || !block->has_narrow_writes);
}

/* The offsets of the section's whole words among these addresses. */
static struct range block_words(const struct block *block, struct range addresses)
{
	struct range offsets = range_within(addresses, block->section);

	return (struct range){round_up(offsets.begin, POISON_WORD),
			      round_down(offsets.end, POISON_WORD)};
}

/* It is emitted at once, as the kernel may die of the value. */
static void emit_unwritten_read(const struct watch *watch, size_t offset)
{
	const struct block *block = watch->order.subject;
	struct range run = range_at(offset, POISON_WORD);

	if (trap_open(watch->pages))
		run = poison_run(block, block_words(block, watch->pages), offset);
	EMIT(unwritten_read, BLOCK_VALUES(block), .site = watch->order.launch_site.site,
	     .kernel = watch->order.launch_site.kernel, .offset = run.begin,
	     .size = range_size(run));
}

static bool unwritten_judge(struct watch *watch, const struct access *access, struct range page)
{
	struct block *block = watch->order.subject;
	struct range words = block_words(block, page);
	struct range offsets = range_common(range_within(access->bytes, block->section), words);
	const size_t shortest = range_size(block->section) > LONE_WORD_LIMIT ? POISON_WORD : 0;

	watch->is_settled = range_size(offsets) && access_uses_value(access, block) &&
			    is_own_poison(block, offsets) &&
			    range_size(poison_run(block, words, offsets.begin)) > shortest;
	if (access->writes && range_size(access->bytes) < POISON_WORD)
		block->has_narrow_writes = true;
	if (watch->is_settled)
		emit_unwritten_read(watch, offsets.begin);
	return poison_find((const char *)block->section.begin + words.begin, range_size(words)) <
	       range_size(words);
}

static bool bounds_judge(struct watch *watch, const struct access *access)
{
	struct block *block = watch->order.subject;

	watch->is_settled = !range_holds(block->section, access->bytes.begin) &&
			    (access->writes || range_size(access->bytes) < VECTOR_WIDTH);
	if (watch->is_settled)
		block_catch_overrun(block, access->bytes, access->writes);
	return true;
}

bool watch_judge(struct watch *watch, const struct access *access, struct range page)
{
	/* The checks' own reads, beside another thread's kernel, say nothing about the program. */
	if (checks_depth || watch->is_settled)
		return false;
	/* Another thread's host code is not the kernel, whose accesses are still to be seen. */
	if (!constructs_depth && touches_is_host_code((uintptr_t)access->code))
		return true;
	if (watch->order.kind == WATCH_STALE)
		return stale_judge(watch, access, page);
	if (watch->order.kind == WATCH_UNWRITTEN)
		return unwritten_judge(watch, access, page);
	return bounds_judge(watch, access);
}
