#include "src/check/updates.h"

#include "src/check/base/sampling.h"
#include "src/check/memory/changes.h"
#include "src/check/watch/host_reads.h"
#include "src/check/watch/page_watch.h"

/* How many accesses a watch follows: all of a page of bytes twice, or a few. */
#define MANY_STEPS 8400
#define FEW_STEPS 64

#define LAUNCHES_FOR_A_VERDICT 64
#define DULL_PERIOD 4
#define MANY_LOOKS 16
#define SMALL_MAPPING ((size_t)64 << 10)

static uint64_t latest_task;

/* A large table that never changes would otherwise take all the time that there is. */
static bool is_due(uint64_t step, const struct mirror *mirror)
{
	const bool is_dull =
		mirror->quiet_looks >= MANY_LOOKS && range_size(mirror->host) > SMALL_MAPPING;
	const uint64_t occasion = occasion_count(step, mirror->id.begin, OCCASION_CHANGES);

	if (occasion == 1 || sampling_has_plenty())
		return true;
	if (mirror->staleness.doubt && mirror->staleness.launches < LAUNCHES_FOR_A_VERDICT)
		return true;
	return sampling_has_time() && (!is_dull || occasion % DULL_PERIOD == 0);
}

void updates_follow(struct mirror *mirror)
{
	if (!mirror->is_lasting)
		mirror->host_seen_at_task = latest_task;
	changes_follow(mirror);
}

/* Newer changes must not be mixed with those that a pending task has yet to meet. */
static bool awaits_verdict(const struct mirror *mirror)
{
	const uint64_t task = mirror->staleness.since_task;

	return !is_exact && mirror->is_stale && !mirror->staleness.launches && task < latest_task &&
	       !preload->is_awaited(task);
}

/* A nowait region is meant to see the host's changes up to its directive, and no later ones. */
void updates_on_new_task(uint64_t task, uintptr_t site)
{
	struct mirror *mirror;

	host_reads_flush();
	layers_lock();

	const uint64_t start = clock_now();

	latest_task = larger(latest_task, task);
	LIST_FOREACH(mirror, &all_mirrors, link)
		if (changes_are_followed(mirror) && !awaits_verdict(mirror) && is_due(site, mirror))
			changes_look_at_host(mirror, task);
	sampling_charge(start);
	layers_unlock();
}

void updates_look_at_host(struct mirror *mirror)
{
	changes_look_at_host(mirror, latest_task + 1);
	mirror->host_seen_at_task = latest_task;
}

static void emit_skipped_to(struct mirror *mirror, const struct named_item *item)
{
	const struct range span =
		marks_span(&mirror->stale, range_within(item->host, mirror->host));

	if (!range_size(span))
		return;
	mirror->staleness.has_skipped_to = true;
	EMIT(host_change, .mapping = mirror->id.begin, .variable = item->variable,
	     .type = item->type, .offset = span.begin, .size = range_size(span));
}

void updates_note_skipped_to(struct mirror *mirror, const struct named_item *item)
{
	const uint64_t start = clock_now();

	if (!changes_are_followed(mirror))
		return;
	if (!(preload && preload->current_task()) && is_due(intent.launch_site.site, mirror))
		updates_look_at_host(mirror);
	emit_skipped_to(mirror, item);
	sampling_charge(start);
}

static void compare_before(const struct launch *launch, struct reached *reached,
			   struct mirror *mirror)
{
	reached->is_compared = is_due((uint64_t)launch->site.kernel << 32, mirror);

	const bool is_host_seen =
		launch->task ? mirror->host_seen_at_task >= launch->task : reached->is_compared;

	if (reached->is_compared && !mirror->is_device_known)
		changes_look_at_device(mirror);
	if (reached->is_compared && !launch->task)
		updates_look_at_host(mirror);
	if (!is_host_seen)
		mirror->unseen_kernels |= kernel_bit(launch->site.kernel);
	if (!is_host_seen || !reached->is_compared)
		mirror_admit(mirror, BLIND_launches);
}

void updates_compare_before(struct launch *launch)
{
	FOR_EACH_REACHED(reached, &launch->reach) {
		struct mirror *mirror = reached_mirror(&launch->reach, reached);

		if (changes_are_followed(mirror))
			compare_before(launch, reached, mirror);
	}
	for (size_t index = 0; index < launch->items.count; index++) {
		const struct named_item *item = &launch->items.list[index];
		struct mirror *mirror = item->is_skipped_to ? mirror_by_id(item->mapping) : NULL;

		if (mirror && mirror->is_stale)
			emit_skipped_to(mirror, item);
	}
}

static bool concerns(const struct launch *launch, const struct mirror *mirror)
{
	return !mirror->staleness.is_unconfirmed &&
	       (!launch->task || launch->task >= mirror->staleness.since_task);
}

/* The pages of an unguarded block hold the program's heap too. */
static bool watch_stale(struct launch *launch, struct mirror *mirror, struct range span)
{
	const struct block *block = block_at(mirror->layer, mirror->device.begin);
	const uint64_t occasion =
		occasion_count(launch->site.kernel, mirror->id.begin, OCCASION_STALE);
	const struct watch_order order = {
		WATCH_STALE,
		mirror,
		range_at(mirror->device.begin + span.begin, range_size(span)),
		occasion_is_sampled(occasion) ? MANY_STEPS : FEW_STEPS,
		launch,
		launch->site};

	return (mirror->image || (block && block->guard)) && watch_start(order, block);
}

/* A kernel may also get to memory in a way that was not found, so all that is stale is watched. */
void updates_watch(struct launch *launch)
{
	const struct layer *layer = launch->reach.layer;
	struct mirror *next;

	for (struct mirror *mirror = TAILQ_FIRST(&layer->stale_mirrors); mirror; mirror = next) {
		struct reached *reached = reach_of_mirror(&launch->reach, mirror);

		next = TAILQ_NEXT(mirror, stale_link);

		const struct range span =
			concerns(launch, mirror) ? changes_stale_span(mirror) : (struct range){0};
		const bool is_watched =
			range_size(span) && layer->is_host && watch_stale(launch, mirror, span);

		if (reached) {
			reached->is_watched = is_watched;
			reached->stale = span;
		}
	}
}

static void emit_use(const struct mirror *mirror, enum stale_use use, struct range span,
		     uint32_t untouched_percent)
{
	EMIT(stale_launch, .mapping = mirror->id.begin, .offset = span.begin,
	     .size = range_size(span), .use = use,
	     .device_changed = !mirror->staleness.has_plain_change,
	     .without_clause = !mirror->staleness.has_skipped_to,
	     .untouched_percent = untouched_percent);
}

static void on_verdict(void *context, struct mirror *mirror, enum stale_use use, struct range span)
{
	const struct launch *launch = context;
	const struct reached *reached = reach_of_mirror(&launch->reach, mirror);

	if (use != STALE_unread) {
		mirror->staleness.is_unconfirmed = true;
		mirror->is_device_known = false;
	}
	if (use == STALE_undecided || use == STALE_overwritten)
		mirror_admit(mirror, BLIND_accesses);
	mirror->staleness.launches += reached != NULL;
	mirror->staleness.doubt &= ~kernel_bit(launch->site.kernel);
	/* The doubt lasts until each kernel that ran unseen has been watched, and some never run
	 * again. */
	if (use == STALE_read && mirror->staleness.doubt) {
		if (mirror->staleness.launches >= LAUNCHES_FOR_A_VERDICT)
			emit_use(mirror, STALE_unwatched, span, 0);
	} else if (use == STALE_read || (reached && reached->is_direct)) {
		emit_use(mirror, use, span, 0);
	}
}

/* By lines, since a new value shares some of its bytes with the old one. */
static uint32_t stale_percent(const struct mirror *mirror)
{
	size_t lines = 0, stale = 0;

	for (size_t at = 0; at < range_size(mirror->host); at += MARKS_PER_WORD, lines++)
		stale += marks_word(&mirror->stale, at) != 0;
	return lines ? (uint32_t)(100 * stale / lines) : 0;
}

/* Where nobody saw what became of the stale bytes, they cannot be held against a later kernel. */
static void conclude_unwatched(struct mirror *mirror, const struct reached *reached)
{
	/* A guess serves only where there is no way to know. */
	const bool may_guess =
		reached->is_direct && !mirror->layer->is_host && !mirror->staleness.doubt;

	emit_use(mirror, STALE_unwatched, reached->stale, may_guess ? stale_percent(mirror) : 0);
	marks_clear(&mirror->stale, reached->stale);
	changes_stale_span(mirror);
}

static void compare_after(const struct launch *launch, const struct reached *reached,
			  struct mirror *mirror)
{
	const bool is_unwatched = range_size(reached->stale) && !reached->is_watched;

	mirror->is_device_known = false;
	mirror->staleness.is_unconfirmed |= mirror->is_stale && !reached->is_watched;
	if (!reached->is_compared && !is_unwatched)
		return;

	const struct fresh_changes fresh = changes_look_at_device(mirror);

	if (is_unwatched)
		conclude_unwatched(mirror, reached);
	if (reached->is_compared && range_size(fresh.span))
		host_reads_watch(mirror, &fresh, launch->site.site);
}

void updates_conclude(struct launch *launch)
{
	watches_end(launch, on_verdict);
	FOR_EACH_REACHED(reached, &launch->reach) {
		struct mirror *mirror = reached_mirror(&launch->reach, reached);

		if (changes_are_followed(mirror))
			compare_after(launch, reached, mirror);
	}
}

void updates_after_routine(const struct layer *layer, struct range addresses)
{
	struct mirror *mirror = mirror_on_device(layer, addresses);
	const uint64_t start = clock_now();

	if (!changes_are_followed(mirror))
		return;
	if (is_exact || !mirror->is_device_known || !is_due(intent.launch_site.site, mirror)) {
		mirror->is_device_known = false;
		return;
	}

	const struct fresh_changes fresh = changes_look_at_device(mirror);

	if (range_size(fresh.span))
		host_reads_watch(mirror, &fresh, intent.launch_site.site);
	sampling_charge(start);
}
