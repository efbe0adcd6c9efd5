#include "src/check/exact/results.h"

#include <stdlib.h>
#include <unistd.h>

#include "src/check/base/sampling.h"
#include "src/check/exact/data_labels.h"
#include "src/check/watch/host_reads.h"

#define SECOND UINT64_C(1000000000)
/* A task may depend on one that only its starter can run, and a kernel may wait for the host. */
#define START_LIMIT (2 * SECOND)
#define RUN_LIMIT (20 * SECOND)
#define POLL_US 200
#define MOST_RESULTS 4096

struct result {
	struct range host;
	struct marks tainted;
	uint64_t task;
	uint32_t label, freed_label;
	const struct hold *starter; /* Stands for the thread. */
	unsigned later_regions; /* The outermost ones that its starter has entered since, and is in.
				 */
	LIST_ENTRY(result) link;
};

struct hold {
	uint64_t task;
	uintptr_t site;
	bool is_listed;
	atomic_bool has_begun, has_ended;
	LIST_ENTRY(hold) link;
};

static LIST_HEAD(, result) results;
static _Atomic size_t result_count;
static LIST_HEAD(, hold) holds;
static struct range_set slow_sites; /* Their tasks outlasted a hold, and get no other. */

static THREAD_LOCAL struct hold own;

static struct hold *hold_of(uint64_t task)
{
	struct hold *hold;

	LIST_FOREACH(hold, &holds, link)
		if (hold->task == task)
			return hold;
	return NULL;
}

void results_on_new_task(uint64_t task, uintptr_t site)
{
	if (!own.is_listed)
		own = (struct hold){.task = task, .site = site};
}

/* A host task with dependences may follow any construct, and may run before this thread returns. */
void results_before_task(bool has_dependences, bool is_included)
{
	const bool is_target = own.task && !own.is_listed;

	if (!is_target && !(has_dependences && result_count))
		return;
	layers_lock();
	if (!is_target) {
		results_after_wait(true);
	} else if (is_included || range_set_find(&slow_sites, range_at(own.site, 1))) {
		own.task = 0;
	} else {
		own.is_listed = true;
		LIST_INSERT_HEAD(&holds, &own, link);
	}
	layers_unlock();
}

void results_after_task(void)
{
	const uint64_t start = clock_now();

	if (!own.is_listed || own.task == preload->current_task())
		return;
	while (!own.has_ended && clock_now() - start < (own.has_begun ? RUN_LIMIT : START_LIMIT))
		usleep(POLL_US);
	layers_lock();
	LIST_REMOVE(&own, link);
	if (!own.has_ended) {
		struct range *site = must_allocate(1, sizeof(*site));

		*site = range_at(own.site, 1);
		if (!range_set_add(&slow_sites, site))
			free(site);
		sampling_admit(BLIND_slow_tasks, 0, 0, 0);
	}
	own = (struct hold){0};
	layers_unlock();
}

/* Outside any region only its starter can wait for a task, and cannot from inside a later region.
 */
void results_around_region(bool begins)
{
	struct result *result;

	if (!result_count || constructs_depth || checks_depth)
		return;
	layers_lock();
	LIST_FOREACH(result, &results, link)
		if (result->starter == &own && (begins || result->later_regions))
			result->later_regions += begins ? 1 : -1;
	layers_unlock();
}

void results_on_construct(bool has_ended)
{
	if (!preload->current_task())
		return;
	layers_lock();

	struct hold *hold = hold_of(preload->current_task());

	if (hold) {
		hold->has_begun = true;
		hold->has_ended = has_ended;
	}
	layers_unlock();
}

/* To read a byte that the copy leaves as it was does no harm. */
static void mark_changing_bytes(struct result *result, struct mirror *mirror, struct range offsets)
{
	static char host[LINES_SIZE];

	for (size_t at = 0; at < range_size(offsets); at += LINES_SIZE) {
		const struct range part =
			range_common(range_at(offsets.begin + at, LINES_SIZE), offsets);
		const char *device = mirror_view(mirror, part);
		struct lines changed;

		if (device && lines_read(host, result->host.begin + at, range_size(part)) &&
		    lines_differing(&changed, host, device, range_size(part)))
			FOR_EACH_LINE_WORD(line)
				marks_add_word(&result->tainted, at + line * MARKS_PER_WORD,
					       changed.words[line]);
	}
}

struct result *result_begin(struct mirror *mirror, struct range offsets, bool is_fetched,
			    uint32_t site)
{
	const struct range host = range_at(mirror->host.begin + offsets.begin, range_size(offsets));
	const uint64_t task = preload->current_task();

	/* Its task may well depend on the earlier one. */
	if (task || is_fetched)
		results_allow(host);
	if (!task || !hold_of(task) || (mirror->is_lasting && !is_fetched))
		return NULL;

	struct result *result = must_allocate(1, sizeof(*result));

	*result = (struct result){.host = host, .tainted.size = range_size(host), .task = task};
	if (!mirror->is_lasting)
		result->freed_label = label_of_mirror(mirror, LABEL_freed_early, site);
	if (is_fetched) {
		result->label = label_of_mirror(mirror, LABEL_result, site);
		mark_changing_bytes(result, mirror, offsets);
	}
	return result;
}

static struct range result_part(const struct result *result, size_t at)
{
	return range_common(range_at(result->host.begin + at, LINES_SIZE), result->host);
}

/* A byte that has come back tainted keeps its label, also after the wait. */
static void result_taint(struct result *result)
{
	for (size_t at = 0; at < range_size(result->host); at += LINES_SIZE) {
		struct lines bytes, undefined;

		if (!lines_of_marks(&bytes, &result->tainted, at) ||
		    !taint_get(result_part(result, at), &undefined))
			continue;
		FOR_EACH_LINE_WORD(line) {
			const uint64_t kept =
				bytes.words[line] & whole_groups(undefined.words[line]);

			bytes.words[line] &= ~kept;
			if (kept)
				marks_remove_word(&result->tainted, at + line * MARKS_PER_WORD,
						  kept);
		}
		taint_set(result_part(result, at), &bytes, result->label);
	}
}

static void result_free(struct result *result)
{
	marks_free(&result->tainted);
	free(result);
}

/* Once its starter has gone on, that may be waiting already. */
void result_end(struct result *result)
{
	if (result_count == MOST_RESULTS)
		results_allow(range_at(0, UINTPTR_MAX));
	result->starter = hold_of(result->task);
	if (!result->starter) {
		result_free(result);
		return;
	}
	result_taint(result);
	LIST_INSERT_HEAD(&results, result, link);
	result_count++;
}

static void result_allow(struct result *result, bool is_awaited)
{
	if (!is_awaited && result->tainted.words)
		sampling_admit(BLIND_unsure_waits, 0, 0, 0);
	for (size_t at = 0; result->tainted.words && at < range_size(result->host);
	     at += LINES_SIZE) {
		struct lines bytes;

		if (lines_of_marks(&bytes, &result->tainted, at))
			taint_clear(result_part(result, at), &bytes);
	}
	LIST_REMOVE(result, link);
	result_count--;
	result_free(result);
}

void results_allow(struct range addresses)
{
	for (struct result *next, *result = LIST_FIRST(&results); result; result = next) {
		next = LIST_NEXT(result, link);
		if (range_size(range_common(result->host, addresses)))
			result_allow(result, preload->is_awaited(result->task));
	}
}

/* Which tasks a wait for dependences is for is not known. */
void results_after_wait(bool is_for_dependences)
{
	for (struct result *next, *result = LIST_FIRST(&results); result; result = next) {
		next = LIST_NEXT(result, link);
		if (!result->later_regions)
			result_allow(result,
				     !is_for_dependences && preload->is_awaited(result->task));
	}
}

/* A tainted byte of our own is used, so that memcheck reports this place under the label. */
void results_on_release(struct range addresses)
{
	const struct result *result;
	uint32_t label = 0;
	char byte = 0;

	if (!result_count)
		return;
	layers_lock();
	LIST_FOREACH(result, &results, link)
		if (!label && range_size(range_common(result->host, addresses)))
			label = result->freed_label;
	results_allow(addresses);
	layers_unlock();
	if (!label)
		return;
	taint_range(range_at((uintptr_t)&byte, 1), label);
	taint_use(range_at((uintptr_t)&byte, 1), label);
}

void results_forget_tasks(void)
{
	LIST_INIT(&holds);
	while (!LIST_EMPTY(&results))
		result_allow(LIST_FIRST(&results), true);
}
