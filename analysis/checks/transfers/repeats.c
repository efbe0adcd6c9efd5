#include "analysis/checks/transfers/repeats.h"

/* Twice can be two phases of a program; from the third time on it is a loop. */
#define REPEAT_THRESHOLD 3

/* How the bytes of a range last crossed between host and device. */
enum last_copy {
	LAST_COPY_NONE,
	LAST_COPY_SENT,
	LAST_COPY_FETCHED,
	LAST_COPY_CAME_BACK, /* Fetched unchanged: to send them again is a duplicate, not a trip. */
};

void repeats_clear(struct repeats *repeats)
{
	recent_clear(&repeats->allocations);
	recent_clear(&repeats->contents);
	recent_clear(&repeats->exchanges);
}

uint64_t repeats_forgotten(const struct repeats *repeats)
{
	return repeats->allocations.forgotten + repeats->contents.forgotten +
	       repeats->exchanges.forgotten;
}

static void count_allocation(struct repeats *repeats, const struct mapping *mapping,
			     const struct site *site, const struct site *first,
			     uint64_t nanoseconds)
{
	const bool is_freed_apart =
		mapping->fate == FATE_DELETED && mapping->end_site != mapping->site;

	waste_count(repeats->causes, &(struct waste){WASTE_REPEATED_ALLOCATION, mapping->variable,
						     site, first, mapping->size, nanoseconds,
						     is_freed_apart ? mapping->end_site : NULL});
}

/* The key has the variable, because stack frames and malloc give one address to many. */
void repeats_mapping_ends(struct repeats *repeats, const struct mapping *mapping,
			  uint64_t allocation_time)
{
	const uint64_t key[] = {(uintptr_t)mapping->device, (uintptr_t)mapping->variable,
				mapping->host, mapping->size};

	if (mapping->kind != MAPPING_clause || !mapping->has_creation || !mapping->size)
		return;

	struct sighting *last = recent_get(&repeats->allocations, key, sizeof(key));
	const uint64_t times = ++last->value;

	if (times == 1)
		last->state = mapping->site->id;
	if (times == REPEAT_THRESHOLD) /* The one before is counted in hindsight. */
		count_allocation(repeats, mapping, last->site,
				 process_site(mapping->process, last->state), allocation_time);
	if (times >= REPEAT_THRESHOLD)
		count_allocation(repeats, mapping, mapping->site, NULL, allocation_time);
	last->site = mapping->site;
}

static void count_copy(struct repeats *repeats, const struct hashed_copy *copy,
		       enum waste_form form, const struct site *earlier)
{
	waste_count(repeats->causes, &(struct waste){form, copy->variable, copy->site, earlier,
						     copy->size, copy->nanoseconds, NULL});
}

/* The key has the range, because two arrays that both hold zeros are no duplicates. */
static void find_duplicate(struct repeats *repeats, const struct hashed_copy *copy)
{
	const uint64_t key[] = {(uintptr_t)copy->device, copy->host, copy->size, copy->block,
				copy->direction,	 copy->hash};
	const bool is_to_device = copy->direction == DIRECTION_to_device;
	struct sighting *first = recent_get(&repeats->contents, key, sizeof(key));

	if (first->site)
		count_copy(repeats, copy, is_to_device ? WASTE_SENT_AGAIN : WASTE_FETCHED_AGAIN,
			   first->site);
	else
		first->site = copy->site;
}

static void find_round_trip(struct repeats *repeats, const struct hashed_copy *copy)
{
	const uint64_t key[] = {(uintptr_t)copy->device, copy->host, copy->size, copy->block};
	struct sighting *last = recent_get(&repeats->exchanges, key, sizeof(key));
	const enum last_copy same_bytes = last->value == copy->hash ? last->state : LAST_COPY_NONE;

	if (copy->direction == DIRECTION_to_device) {
		if (same_bytes == LAST_COPY_FETCHED)
			count_copy(repeats, copy, WASTE_SENT_BACK, last->site);
		last->state = LAST_COPY_SENT;
	} else {
		if (same_bytes == LAST_COPY_SENT)
			count_copy(repeats, copy, WASTE_CAME_BACK, last->site);
		last->state =
			same_bytes == LAST_COPY_SENT ? LAST_COPY_CAME_BACK : LAST_COPY_FETCHED;
	}
	last->site = copy->site;
	last->value = copy->hash;
}

void repeats_copy(struct repeats *repeats, const struct hashed_copy *copy)
{
	if (!copy->size)
		return;
	find_duplicate(repeats, copy);
	find_round_trip(repeats, copy);
}
