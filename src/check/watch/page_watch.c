#include "src/check/watch/page_watch.h"

#include "src/check/base/sampling.h"
#include "src/check/traps/hazards.h"
#include "src/check/watch/seals.h"
#include "src/check/watch/verdicts.h"

#define WATCH_LIMIT 256
#define STATEMENT_LIMIT 32

/* A step is two signals and two changes of a page: 15 us, or 60 beside other threads. */
#define ALLOWANCE_LIMIT 10000
#define NANOSECONDS_PER_STEP 1000000

/* After this many pages a watch opens ever more of them at once. */
#define SINGLE_PAGES 64

/* Against the handlers. Pages are opened and closed only under it. */
static struct lock lock;
static struct watch watches[WATCH_LIMIT];
static size_t watches_ever_used;
static long allowance;
static uint64_t allowance_time;

/* Naming a place takes locks that a handler cannot. */
static struct statement {
	uint64_t mapping, block;
	uint32_t kernel;
	const char *code;
} statements[STATEMENT_LIMIT];
static _Atomic size_t statement_count;

#define FOR_EACH_WATCH(each) \
	for (struct watch *each = watches; each < watches + watches_ever_used; each++) \
		if (each->is_active)

/* What a kernel does to an open page is not seen. One that writes may go on doing so. */
static void watch_lose_sight(struct watch *watch, struct range pages)
{
	struct mirror *mirror = watch->order.subject;

	if (!watch_has_stale(watch, pages))
		return;
	watch->is_blind = true;
	if (watch->saw_write && watch_verdict(watch) != STALE_read)
		marks_clear(&mirror->stale, range_within(pages, mirror->device));
}

/* Watches may share pages, and an open page is open for all. */
static bool pages_open(struct range pages)
{
	FOR_EACH_WATCH(watch)
		watch_lose_sight(watch, pages);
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

bool watch_start(struct watch_order order, const struct block *block)
{
	enum blind_spot hazard = hazard_of_closing_pages(block && block->is_exposed);
	struct watch *watch = watches;

	while (watch < watches + watches_ever_used && watch->is_active)
		watch++;
	if (watch == watches + WATCH_LIMIT)
		hazard = BLIND_blocks;
	if (hazard != NO_HAZARD) {
		sampling_admit(hazard, 0, 0, 0);
		return false;
	}
	lock_acquire(&lock);
	watches_ever_used = larger(watches_ever_used, watch - watches + 1);
	allowance_grow();
	*watch = (struct watch){
		.is_active = true, .order = order, .pages = range_pages(order.bytes)};
	if (!trap_close(watch->pages))
		watch->is_blind = true;
	lock_release(&lock);
	return true;
}

static void watch_stop(struct watch *watch)
{
	lock_acquire(&lock);
	watch->is_active = false;
	FOR_EACH_WATCH(other)
		if (other->order.launch != watch->order.launch)
			watch_lose_sight(other, watch->pages);
	trap_open(watch->pages);
	lock_release(&lock);
}

static void watch_conclude(const struct watch *watch, void *launch, stale_verdict *verdict)
{
	if (watch->order.kind != WATCH_STALE) {
		if (watch->order.kind == WATCH_UNWRITTEN && (watch->is_blind || watch->is_raced) &&
		    !watch->is_settled)
			block_admit(watch->order.subject, BLIND_accesses);
		return;
	}

	struct mirror *mirror = watch->order.subject;

	/* Another thread of the team may have written them while one was stepped. */
	if (watch->is_raced && watch->saw_write && !watch->is_settled)
		marks_clear(&mirror->stale, range_within(watch->order.bytes, mirror->device));
	verdict(launch, mirror, watch_verdict(watch),
		range_within(watch->order.bytes, mirror->device));
}

void watches_end(void *launch, stale_verdict *verdict)
{
	FOR_EACH_WATCH(watch) {
		if (watch->order.launch != launch)
			continue;
		watch_stop(watch);
		watch_conclude(watch, launch, verdict);
	}
}

void watches_cancel(const void *subject)
{
	FOR_EACH_WATCH(watch)
		if (watch->order.subject == subject)
			watch_stop(watch);
}

/* Only the forking thread lives on in a child. */
void watches_at_fork(enum fork_stage stage)
{
	lock_at_fork(&lock, stage);
	if (stage == FORK_CHILD)
		FOR_EACH_WATCH(watch)
			watch_stop(watch);
}

static bool watch_take_step(struct watch *watch)
{
	/* The less likely a kind is to find a fault, the more it leaves for the others. */
	static const long reserves[] = {[WATCH_STALE] = 0,
					[WATCH_UNWRITTEN] = ALLOWANCE_LIMIT / 4,
					[WATCH_BOUNDS] = ALLOWANCE_LIMIT / 2};

	if (watch->is_settled)
		return false;
	if (watch->order.steps-- > 0 && allowance > reserves[watch->order.kind]) {
		watch->is_raced |= runtime.is_in_team();
		return true;
	}
	watch->is_blind = true;
	return false;
}

/* The pages that the watch would have opened, were it alone. */
static struct range watch_next_opening(struct watch *watch, struct range page)
{
	unsigned beyond = larger(watch->pages_opened++, SINGLE_PAGES) - SINGLE_PAGES;
	size_t size = PAGE << smaller(beyond / 2, 24);

	if (watch->is_settled)
		return watch->pages;
	watch->is_blind |= size > PAGE && watch->order.kind != WATCH_STALE;
	return range_common(range_at(round_down(page.begin, size), size), watch->pages);
}

static void note_statement(uint64_t mapping, uint64_t block, uint32_t kernel, const char *code)
{
	if (statement_count < STATEMENT_LIMIT)
		statements[statement_count++] = (struct statement){mapping, block, kernel, code};
}

static void watch_note_statement(const struct watch *watch, const char *code)
{
	const struct mirror *mirror = watch->order.subject;
	const struct block *block = watch->order.subject;
	const uint32_t kernel = watch->order.launch_site.kernel;

	if (watch->order.kind == WATCH_STALE)
		note_statement(mirror->id.begin, mirror->device.begin, kernel, code);
	else
		note_statement(block->identity.mapping, block->section.begin, kernel, code);
}

void watches_emit_statements(int32_t device)
{
	while (statement_count) {
		lock_acquire(&lock);

		const struct statement found =
			statement_count ? statements[--statement_count] : (struct statement){0};

		lock_release(&lock);

		/* A site is the address after a call, so one byte into the instruction will do. */
		const uint32_t site =
			found.code ? runtime.site_in_kernel(found.code + 1, found.kernel, device)
				   : 0;

		if (site)
			EMIT(kernel_statement, .mapping = found.mapping, .block = found.block,
			     .site = site);
	}
}

static enum trap_answer guard_answer(uintptr_t address, const struct fault *fault)
{
	struct guard *guard = guard_at(address);

	if (!guard)
		return TRAP_FOREIGN;

	struct access access = trap_describe(fault);
	struct block *block = guard->block;

	if (!guard->lowest && !guard->highest)
		note_statement(block->identity.mapping, block->section.begin,
			       block->layer->latest_launch.kernel, access.code);
	block_catch_overrun(block, access.bytes, access.writes);
	return guard_breach(guard, address, RED_BYTE) ? TRAP_RETRY : TRAP_FOREIGN;
}

static bool is_watched(struct range page)
{
	FOR_EACH_WATCH(watch)
		if (range_holds(watch->pages, page.begin))
			return true;
	return false;
}

static enum trap_answer watches_answer(const struct fault *fault, struct range page)
{
	const struct access access = trap_describe(fault);
	struct range opening = {0, UINTPTR_MAX};
	bool wants_step = false;

	/* With too many separate pages the system refuses, until a whole watch is opened. */
	if (!trap_open(page)) {
		FOR_EACH_WATCH(watch)
			pages_open(watch->pages);
		return TRAP_RETRY;
	}
	FOR_EACH_WATCH(watch) {
		if (!range_holds(watch->pages, page.begin))
			continue;

		const bool was_settled = watch->is_settled;
		const bool is_concerned = watch_judge(watch, &access, page);

		if (watch->is_settled && !was_settled)
			watch_note_statement(watch, access.code);
		if (is_concerned && watch_take_step(watch))
			wants_step = true;
		else if (!wants_step)
			opening = range_common(opening, watch_next_opening(watch, page));
	}
	if (wants_step) {
		allowance--;
		return TRAP_STEP;
	}
	pages_open(opening);
	return TRAP_RETRY;
}

static enum trap_answer on_fault(uintptr_t address, const struct fault *fault)
{
	const struct range page = range_pages(range_at(address, 1));

	if (seals_answer(address, fault))
		return TRAP_RETRY;
	lock_acquire(&lock);

	const enum trap_answer answer =
		is_watched(page) ? watches_answer(fault, page) : guard_answer(address, fault);

	lock_release(&lock);
	return answer;
}

static void after_step(struct range page)
{
	lock_acquire(&lock);
	if (is_watched(page) && !trap_close(page))
		pages_open(page);
	lock_release(&lock);
}

void watches_prepare(void)
{
	static const struct trap_handlers handlers = {on_fault, after_step};

	trap_start(&handlers);
}
