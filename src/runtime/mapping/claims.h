/*
 * How threads share mappings, so that none sees half a copy.
 *
 * A construct claims a mapping while it first fills it, and again while it copies it back for the
 * last time; other threads wait for the claim to go. It pins one that it uses without holding a
 * count; the thread that takes the last count waits for the pins to go. Nobody waits while holding
 * a pin. Two constructs can wait for each other's claims, if their clauses name new data in
 * opposite orders: the one that closes the circle publishes what it has filled so far.
 */
#ifndef OFFTRACE_RUNTIME_MAPPING_CLAIMS_H
#define OFFTRACE_RUNTIME_MAPPING_CLAIMS_H

#include "src/runtime/mapping/construct.h"
#include "src/runtime/mapping/mapping_table.h"

/* Takes the mapping locked, and returns with it unlocked and possibly gone. */
COLD void claims_wait(struct construct *construct, struct mapping *mapping);

static inline bool is_claimed_by_another(const struct construct *construct, struct mapping *mapping)
{
	const struct thread *claimant = load_relaxed(&mapping->claimant);

	return claimant && claimant != construct->thread;
}

/* Like table_find, but waits until no other thread has a claim on what it finds. */
static inline struct mapping *claims_find(struct construct *construct, uintptr_t begin, size_t size)
{
	for (;;) {
		struct mapping *mapping =
			table_find(construct->thread, construct->device, begin, size);

		if (likely(!mapping || !is_claimed_by_another(construct, mapping)))
			return mapping;
		claims_wait(construct, mapping);
	}
}

/* With the item's mapping locked. The pin lasts until the construct settles or waits. */
static inline void claims_pin(struct item *item)
{
	item->mapping->pins++;
	item->is_pinned = true;
}

/* Lets other threads at the mapping that the item has made. */
void claims_publish(struct item *item);

/* Waits until no other thread uses the mappings that the construct is about to free. */
void claims_wait_for_pins(struct construct *construct);

/* Whether another thread waits for a mapping that the construct is filling. */
bool claims_are_wanted(const struct construct *construct);

/* Waits for the construct's queue; then unpins, publishes and frees what its items hold. */
void claims_settle(struct construct *construct);

/* Takes an unlocked mapping whose device memory is not the runtime's out of its table. */
void claims_discard(struct thread *thread, struct mapping *mapping);

void claims_at_fork(enum fork_stage stage);

#endif
