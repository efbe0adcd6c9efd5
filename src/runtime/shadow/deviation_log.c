#include "src/runtime/shadow/deviation_log.h"

#include <search.h>
#include <stdlib.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/thread.h"
#include "src/util/numbers.h"

struct record {
	struct event_deviation event;
	uint64_t last_construct;
	struct record *next;
};

struct late_free {
	uintptr_t block;
	struct event_deviation event;
};

static void *records_by_key, *late_frees;
static struct record *records;
static atomic_size_t late_count;

static int compare_records(const void *left, const void *right)
{
	const struct event_deviation *a = left, *b = right;

	return COMPARE(a->header.pid, b->header.pid) ?: COMPARE(a->site, b->site) ?: COMPARE(a->variable, b->variable) ?: COMPARE(a->kind, b->kind) ?: COMPARE(a->direction, b->direction);
}

/* A forked child does not repeat its parent's. */
static void announce(struct record *record)
{
	if (LISTENING(deviation) && record->event.header.pid == thread_self()->pid)
		emit(&record->event.header);
}

void deviation_log_add(const struct event_deviation *event, uint64_t construct)
{
	struct record **found = tfind(event, &records_by_key, compare_records);
	struct record *record = found ? *found : must_allocate(1, sizeof(*record));

	if (!found) {
		*record = (struct record){*event, .next = records};
		records = record;
		tsearch(record, &records_by_key, compare_records);
	} else if (record->last_construct == construct && record->event.times == 1) {
		record->event.size += event->size;
	}
	record->event.times += !found || record->last_construct != construct;
	record->last_construct = construct;
	if (!found)
		announce(record);
}

static int compare_blocks(const void *left, const void *right)
{
	return COMPARE(*(const uintptr_t *)left, *(const uintptr_t *)right);
}

void deviation_log_await_free(uintptr_t block, const struct event_deviation *event)
{
	if (tfind(&block, &late_frees, compare_blocks))
		return;

	struct late_free *late = must_allocate(1, sizeof(*late));

	*late = (struct late_free){block, *event};
	tsearch(late, &late_frees, compare_blocks);
	late_count++;
}

void deviation_log_take_free(uintptr_t block)
{
	struct late_free **found = tfind(&block, &late_frees, compare_blocks);

	if (!found)
		return;

	struct late_free *late = *found;

	tdelete(&block, &late_frees, compare_blocks);
	free(late);
	late_count--;
}

bool deviation_log_awaits_frees(void)
{
	return late_count;
}

static void give_up_on(void *late)
{
	deviation_log_add(&((struct late_free *)late)->event, late_count--);
	free(late);
}

void deviation_log_dump(enum state_cause cause)
{
	if (cause == STATE_exit) {
		tdestroy(late_frees, give_up_on);
		late_frees = NULL;
	}
	for (struct record *record = records; record; record = record->next)
		announce(record);
}
