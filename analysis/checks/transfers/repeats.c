#include "analysis/checks/transfers/repeats.h"

#include "analysis/checks/transfers/touched.h"

/* Twice can be two phases of a program; from the third time on it is a loop. */
#define REPEAT_THRESHOLD 3

/* How a range has crossed between host and device: the bits of an exchange's state. */
enum {
	LAST_SENT = 1,
	LAST_FETCHED = 2,
	LAST_CAME_BACK = 4, /* Fetched unchanged: to send them again is a duplicate, not a trip. */
	/* Since its contents last changed. */
	HAS_BEEN_SENT = 8,
	HAS_BEEN_FETCHED = 16,
};

struct device_ranges {
	const struct device *device;
	struct touched mapped;	/* By mappings that have ended. */
	struct touched changed; /* By copies that brought something new. */
};

static struct device_ranges *ranges_of(struct repeats *repeats, const struct device *device)
{
	return TALLY_GET(&repeats->devices, struct device_ranges, &device);
}

void repeats_clear(struct repeats *repeats)
{
	recent_clear(&repeats->allocations);
	recent_clear(&repeats->contents);
	recent_clear(&repeats->exchanges);
	recent_clear(&repeats->visits);
	tally_clear(&repeats->devices);
}

uint64_t repeats_forgotten(const struct repeats *repeats)
{
	return repeats->allocations.forgotten + repeats->contents.forgotten +
	       repeats->exchanges.forgotten;
}

static void count_allocation(struct repeats *repeats, const struct mapping *mapping,
			     struct site_clause *clause, const struct site_clause *first,
			     uint64_t nanoseconds)
{
	const bool is_freed_apart =
		mapping->fate == FATE_DELETED && mapping->end_site->bare != mapping->site->bare;

	waste_count(repeats->causes,
		    &(struct waste){WASTE_REPEATED_ALLOCATION, clause, first, mapping->size,
				    nanoseconds, is_freed_apart ? mapping->end_site : NULL});
}

/* Had the range stayed mapped, a section that reaches out of it would have been an error. */
static void judge_allocation(struct repeats *repeats, const struct mapping *mapping,
			     struct site_clause *clause, const struct sighting *last)
{
	struct form_counts *counts = &clause->use.forms[WASTE_REPEATED_ALLOCATION];
	struct touched *mapped = &ranges_of(repeats, mapping->device)->mapped;

	if (!last->clause)
		counts->firsts++;
	else if (!touched_crosses(mapped, (struct touch){mapping->host, mapping->size, last->time}))
		counts->avoidable++;
	touched_add(mapped,
		    (struct touch){mapping->host, mapping->size, mapping->process->run->now});
}

/* The key has the variable, because stack frames and malloc give one address to many. */
void repeats_mapping_ends(struct repeats *repeats, const struct mapping *mapping,
			  struct site_clause *clause, uint64_t allocation_time)
{
	const uint64_t key[] = {(uintptr_t)mapping->device, (uintptr_t)mapping->variable,
				mapping->host, mapping->size};
	struct sighting *last = recent_get(&repeats->allocations, key, sizeof(key));
	const uint64_t times = ++last->value;

	judge_allocation(repeats, mapping, clause, last);
	if (times == 1)
		last->first = clause;
	if (times == REPEAT_THRESHOLD) /* The one before is counted in hindsight. */
		count_allocation(repeats, mapping, last->clause, last->first, allocation_time);
	if (times >= REPEAT_THRESHOLD)
		count_allocation(repeats, mapping, clause, last->first, allocation_time);
	last->clause = clause;
	last->time = mapping->process->run->now;
}

void repeats_block_begins(struct repeats *repeats, const struct operation *allocation)
{
	touched_add(
		&ranges_of(repeats, allocation->device)->changed,
		(struct touch){allocation->device_address, allocation->size, allocation->issued});
}

void device_copy_note_change(const struct device_copy *device_copy)
{
	if (device_copy && device_copy->last_sender)
		device_copy->last_sender->use.is_written = true;
}

static void count_copy(struct repeats *repeats, const struct hashed_copy *copy,
		       enum waste_form form, const struct site_clause *earlier)
{
	waste_count(repeats->causes, &(struct waste){form, copy->clause, earlier, copy->size,
						     copy->nanoseconds, NULL});
}

/* The key has the range, because two arrays that both hold zeros are no duplicates. */
static void find_duplicate(struct repeats *repeats, const struct hashed_copy *copy)
{
	const uint64_t key[] = {(uintptr_t)copy->device, copy->host, copy->size, copy->block,
				copy->direction,	 copy->hash};
	const bool is_to_device = copy->direction == DIRECTION_to_device;
	struct sighting *first = recent_get(&repeats->contents, key, sizeof(key));

	if (first->clause)
		count_copy(repeats, copy, is_to_device ? WASTE_SENT_AGAIN : WASTE_FETCHED_AGAIN,
			   first->clause);
	else
		first->clause = copy->clause;
}

/* Once the table has forgotten anything, no copy is known to be its directive's first. */
static bool is_first_visit(struct repeats *repeats, const struct hashed_copy *copy)
{
	const uint64_t key[] = {(uintptr_t)copy->clause->key.site->bare,
				(uintptr_t)copy->device,
				copy->host,
				copy->size,
				copy->block,
				copy->direction};
	struct sighting *visit = recent_get(&repeats->visits, key, sizeof(key));
	const bool is_first = !visit->clause && !repeats->visits.forgotten;

	visit->clause = copy->clause;
	return is_first;
}

static void judge(const struct hashed_copy *copy, enum waste_form form, bool is_avoidable,
		  bool is_first)
{
	struct form_counts *counts = &copy->clause->use.forms[form];

	counts->avoidable += is_avoidable;
	counts->firsts += is_first && !is_avoidable;
}

/* `state` is the range's, or 0 if the copy brings something new. */
static void judge_send(const struct hashed_copy *copy, const struct sighting *last, uint64_t state,
		       bool is_first)
{
	const struct device_copy *device_copy = copy->device_copy;
	/* An update that fills a new mapping is needed, whatever the last one held. */
	const bool fills =
		device_copy && copy->cause != CAUSE_map && device_copy->created > last->time;
	/* After a kernel, it may restore a checkpoint. */
	const bool may_restore = device_copy && device_copy->last_kernel > last->time;

	judge(copy, WASTE_SENT_AGAIN, state & HAS_BEEN_SENT && !fills, is_first);
	judge(copy, WASTE_SENT_BACK,
	      state & (LAST_FETCHED | LAST_CAME_BACK) && !fills && !may_restore, is_first);
	copy->clause->use.sends_changes |= last->clause && !state;
	if (device_copy)
		copy->device_copy->last_sender = copy->clause;
}

static void judge_fetch(const struct hashed_copy *copy, const struct sighting *last, uint64_t state,
			bool is_first)
{
	judge(copy, WASTE_FETCHED_AGAIN, state & HAS_BEEN_FETCHED, is_first);
	judge(copy, WASTE_CAME_BACK, state & LAST_SENT, false);
	if (last->state & HAS_BEEN_SENT && last->value != copy->hash)
		device_copy_note_change(copy->device_copy);
}

/*
 * Counts what the cures could have left out, and returns the state of the range, or 0 if the copy
 * brings something new. Equal bytes are new too after a copy of an overlapping range.
 */
static uint64_t judge_copy(struct repeats *repeats, const struct hashed_copy *copy,
			   const struct sighting *last)
{
	const bool is_to_device = copy->direction == DIRECTION_to_device;
	const uint64_t destination = is_to_device && copy->block ? copy->block : copy->host;
	struct touched *changed = &ranges_of(repeats, copy->device)->changed;
	const bool is_same =
		last->clause && last->value == copy->hash &&
		!touched_overlaps(changed, (struct touch){destination, copy->size, last->time});
	const uint64_t state = is_same ? last->state : 0;

	(is_to_device ? judge_send : judge_fetch)(copy, last, state, is_first_visit(repeats, copy));
	if (!is_same)
		touched_add(changed, (struct touch){destination, copy->size, copy->time});
	return state;
}

static void follow_exchange(struct repeats *repeats, const struct hashed_copy *copy)
{
	const uint64_t key[] = {(uintptr_t)copy->device, copy->host, copy->size, copy->block};
	struct sighting *last = recent_get(&repeats->exchanges, key, sizeof(key));
	const uint64_t same_bytes = last->value == copy->hash ? last->state : 0;
	const uint64_t kept = judge_copy(repeats, copy, last) & (HAS_BEEN_SENT | HAS_BEEN_FETCHED);

	if (copy->direction == DIRECTION_to_device) {
		if (same_bytes & LAST_FETCHED)
			count_copy(repeats, copy, WASTE_SENT_BACK, last->clause);
		last->state = kept | HAS_BEEN_SENT | LAST_SENT;
	} else {
		if (same_bytes & LAST_SENT)
			count_copy(repeats, copy, WASTE_CAME_BACK, last->clause);
		last->state = kept | HAS_BEEN_FETCHED |
			      (same_bytes & LAST_SENT ? LAST_CAME_BACK : LAST_FETCHED);
	}
	last->clause = copy->clause;
	last->value = copy->hash;
	last->time = copy->time;
}

void repeats_copy(struct repeats *repeats, const struct hashed_copy *copy)
{
	find_duplicate(repeats, copy);
	follow_exchange(repeats, copy);
}
