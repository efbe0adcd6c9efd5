#include "src/check/memory/page_watch.h"

#include "src/check/base/poison.h"
#include "src/check/memory/host_memory.h"

#define WATCH_LIMIT 96

/* A step is two signals. At 10 us each, stepping adds at most 0.4 s and a tenth to a run. */
#define ALLOWANCE_LIMIT 40000
#define NANOSECONDS_PER_STEP 100000

/* After this many pages a watch opens ever more of them at once. */
#define SINGLE_PAGES 64

/* A vector load may reach past the bytes that it is meant for. */
#define VECTOR_WIDTH 16

/* Random data holds a lone word of poison once in 16 GB. */
#define LONE_WORD_LIMIT ((size_t)1 << 20)

struct watch {
	struct lock lock; /* Against the handlers. */
	atomic_bool is_active;
	struct watch_order order;
	struct range pages;
	unsigned pages_opened;
	bool is_settled;      /* It saw the read. */
	bool saw_overwrite;   /* Of stale bytes. */
	atomic_bool is_blind; /* A page with stale bytes was opened. */
};

static struct watch watches[WATCH_LIMIT];
static _Atomic size_t watches_ever_used;
static atomic_long allowance;
static uint64_t allowance_time;

#define FOR_EACH_WATCH(each) \
	for (struct watch *each = watches; each < watches + watches_ever_used; each++) \
		if (load_acquire(&each->is_active))

static bool watch_has_stale(const struct watch *watch, struct range addresses)
{
	const struct mirror *mirror = watch->order.subject;

	return watch->order.kind == WATCH_STALE &&
	       marks_any(&mirror->stale,
			 range_within(range_common(addresses, watch->pages), mirror->device));
}

/* Watches may share pages, and an open page is open for all. */
static bool pages_open(struct range pages)
{
	FOR_EACH_WATCH(watch) {
		lock_acquire(&watch->lock);
		if (watch->is_active && watch_has_stale(watch, pages))
			watch->is_blind = true;
		lock_release(&watch->lock);
	}
	return trap_open(pages);
}

static void allowance_grow(void)
{
	uint64_t now = clock_now();
	uint64_t earned = (now - allowance_time) / NANOSECONDS_PER_STEP;

	if (!earned)
		return;
	allowance_time = now;
	allowance = (long)smaller((allowance > 0 ? allowance : 0) + earned, ALLOWANCE_LIMIT);
}

bool watch_start(struct watch_order order)
{
	struct watch *watch = watches;

	while (watch < watches + watches_ever_used && watch->is_active)
		watch++;
	if (watch == watches + WATCH_LIMIT || !trap_prepare_closing())
		return false;
	if (watch == watches + watches_ever_used)
		watches_ever_used++;
	allowance_grow();
	lock_acquire(&watch->lock);
	watch->order = order;
	watch->pages = range_pages(order.bytes);
	watch->pages_opened = 0;
	watch->is_settled = watch->saw_overwrite = false;
	store_release(&watch->is_active, true);
	watch->is_blind = !trap_close(watch->pages);
	lock_release(&watch->lock);
	return true;
}

static void watch_stop(struct watch *watch)
{
	/* First, so that no page is ever closed without a watch to answer for it. */
	trap_open(watch->pages);
	lock_acquire(&watch->lock);
	watch->is_active = false;
	lock_release(&watch->lock);
	FOR_EACH_WATCH(other)
		if (other->order.launch != watch->order.launch &&
		    watch_has_stale(other, watch->pages))
			other->is_blind = true;
}

static enum stale_use watch_verdict(const struct watch *watch)
{
	if (watch->is_settled)
		return STALE_read;
	if (!watch->is_blind)
		return STALE_unread;
	if (watch->saw_overwrite)
		return STALE_overwritten;
	return trap_can_step() ? STALE_undecided : STALE_unwatched;
}

void watches_end(void *launch, stale_verdict *verdict)
{
	FOR_EACH_WATCH(watch) {
		if (watch->order.launch != launch)
			continue;
		watch_stop(watch);
		if (watch->order.kind == WATCH_STALE)
			verdict(launch, watch->order.subject, watch_verdict(watch));
	}
}

void watches_cancel(const void *subject)
{
	FOR_EACH_WATCH(watch)
		if (watch->order.subject == subject)
			watch_stop(watch);
}

void watches_after_fork(void)
{
	for (size_t index = 0; index < watches_ever_used; index++)
		lock_release(&watches[index].lock);
	FOR_EACH_WATCH(watch)
		watch_stop(watch);
}

/* The host may have undone its change since it was marked. Only `page` is sure to be readable. */
static bool stale_bytes_differ(const struct mirror *mirror, struct range addresses,
			       struct range page)
{
	struct range offsets = marks_span(&mirror->stale, range_within(addresses, mirror->device));

	for (size_t at = offsets.begin; at < offsets.end; at++) {
		uintptr_t device = mirror->device.begin + at;
		char host;

		if (!marks_any(&mirror->stale, range_at(at, 1)))
			continue;
		if (!range_holds(page, device) ||
		    !host_memory_read_mapped(&host, mirror, range_at(at, 1)) ||
		    host != *(const char *)device)
			return true;
	}
	return false;
}

/* Each of the next three returns whether the page still holds bytes that concern the watch. */

static bool stale_judge(struct watch *watch, const struct access *access, struct range page)
{
	struct mirror *mirror = watch->order.subject;

	if (watch_has_stale(watch, access->bytes)) {
		watch->is_settled =
			access->reads && stale_bytes_differ(mirror, access->bytes, page);
		watch->saw_overwrite |= access->writes;
		if (access->writes && !watch->is_settled)
			marks_clear(&mirror->stale, range_within(access->bytes, mirror->device));
	}
	return watch_has_stale(watch, page);
}

/* The run of the block's own poison that holds all of the access, or an empty range. */
static struct range unwritten_run(const struct block *block, struct range offsets)
{
	const char *bytes = (const char *)block->section.begin;
	size_t size = range_size(block->section);
	size_t first = round_down(offsets.begin, POISON_WORD);

	for (size_t at = first; at < offsets.end; at += POISON_WORD)
		if (at + POISON_WORD > size || !poison_is_at(bytes + at) ||
		    poison_tag_at(bytes + at) != block->tag)
			return (struct range){0};

	/* Without keys, the neighbouring pages cannot be read from here. */
	struct range readable = range_at(0, size);

	if (!trap_can_step())
		readable = range_within(range_pages(range_at(block->section.begin + first, 1)),
					block->section);
	readable.begin = round_up(readable.begin, POISON_WORD);

	struct range run = poison_run_around(bytes + readable.begin, range_size(readable),
					     first - readable.begin);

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

static bool unwritten_judge(struct watch *watch, const struct access *access, struct range page)
{
	struct block *block = watch->order.subject;
	struct range words = block_words(block, page);
	struct range offsets = range_common(range_within(access->bytes, block->section), words);
	struct range run = {0};

	if (range_size(offsets) && access_uses_value(access, block))
		run = unwritten_run(block, offsets);
	if (access->writes && range_size(access->bytes) < POISON_WORD)
		block->has_narrow_writes = true;
	watch->is_settled =
		range_size(run) > (range_size(block->section) > LONE_WORD_LIMIT ? 4 : 0);
	if (watch->is_settled)
		EMIT(unwritten_read, BLOCK_VALUES(block), .site = watch->order.launch_site.site,
		     .kernel = watch->order.launch_site.kernel, .offset = run.begin,
		     .size = range_size(run));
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

static bool watch_judge(struct watch *watch, const struct access *access, struct range page)
{
	/* The checks' own reads, beside another thread's kernel, say nothing about the program. */
	if (watch->is_settled || checks_depth)
		return false;
	if (watch->order.kind == WATCH_STALE)
		return stale_judge(watch, access, page);
	if (watch->order.kind == WATCH_UNWRITTEN)
		return unwritten_judge(watch, access, page);
	return bounds_judge(watch, access);
}

static bool watch_take_step(struct watch *watch)
{
	/* The less likely a kind is to find a fault, the more it leaves for the others. */
	static const long reserves[] = {[WATCH_STALE] = 0,
					[WATCH_UNWRITTEN] = ALLOWANCE_LIMIT / 4,
					[WATCH_BOUNDS] = ALLOWANCE_LIMIT / 2};

	if (watch->is_settled || watch->order.steps <= 0 ||
	    allowance <= reserves[watch->order.kind])
		return false;
	watch->order.steps--;
	return trap_can_step();
}

/* The pages that the watch would have opened, were it alone. */
static struct range watch_next_opening(struct watch *watch, struct range page)
{
	unsigned beyond = larger(watch->pages_opened++, SINGLE_PAGES) - SINGLE_PAGES;
	size_t size = PAGE << smaller(beyond / 2, 24);

	if (watch->is_settled)
		return watch->pages;
	return range_common(range_at(round_down(page.begin, size), size), watch->pages);
}

/* What the watches that hold a faulting address make of it. */
struct ruling {
	bool is_watched, wants_step;
	struct access access;
	struct range opening;
};

static void watch_rule(struct watch *watch, const struct fault *fault, struct range page,
		       struct ruling *ruling)
{
	if (!ruling->is_watched)
		ruling->access = trap_describe(fault);
	ruling->is_watched = true;
	if (watch_judge(watch, &ruling->access, page) && watch_take_step(watch))
		ruling->wants_step = true;
	else if (!ruling->wants_step)
		ruling->opening = range_common(ruling->opening, watch_next_opening(watch, page));
}

static enum trap_answer guard_answer(uintptr_t address, const struct fault *fault)
{
	struct guard *guard = guard_at(address);

	if (!guard)
		return TRAP_FOREIGN;

	struct access access = trap_describe(fault);

	block_catch_overrun(guard->block, access.bytes, access.writes);
	return guard_breach(guard, address, RED_BYTE) ? TRAP_RETRY : TRAP_FOREIGN;
}

enum trap_answer watch_handle_fault(uintptr_t address, const struct fault *fault)
{
	struct range page = range_pages(range_at(address, 1));
	struct ruling ruling = {.opening = {0, UINTPTR_MAX}};

	FOR_EACH_WATCH(watch) {
		lock_acquire(&watch->lock);
		if (watch->is_active && range_holds(watch->pages, address))
			watch_rule(watch, fault, page, &ruling);
		lock_release(&watch->lock);
	}
	if (!ruling.is_watched)
		return guard_answer(address, fault);
	if (ruling.wants_step) {
		allowance--;
		return TRAP_STEP;
	}
	return pages_open(ruling.opening) ? TRAP_RETRY : TRAP_FOREIGN;
}
