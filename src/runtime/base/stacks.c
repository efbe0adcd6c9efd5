/*
 * Unwinding takes microseconds, so each thread remembers where in its stack the return addresses
 * lay. If it comes again with the same stack pointer, and those words are the same, so is the
 * stack.
 */
#include "src/runtime/base/stacks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "src/runtime/base/pointer_map.h"
#include "src/runtime/base/thread.h"
#include "src/runtime/base/unwind.h"

#define BUCKET_BITS 8
#define LONGEST_CHAIN 64
#define MOST_KNOWN 2048

struct known_stack {
	struct known_stack *next;
	const void *top;
	struct origin origin;
	const struct site *site;
	size_t count;
	struct frame frames[];
};

struct stack_cache {
	uint32_t generation; /* Of the sites. */
	uint32_t count;
	struct known_stack *buckets[1 << BUCKET_BITS];
};

static void drop_chain(struct stack_cache *cache, struct known_stack **link)
{
	for (struct known_stack *known; (known = *link); cache->count--) {
		*link = known->next;
		free(known);
	}
}

static void stacks_forget(struct thread *thread)
{
	thread->has_stale_stacks = false;
	for (size_t i = 0; thread->stacks && i < LENGTH(thread->stacks->buckets); i++)
		drop_chain(thread->stacks, &thread->stacks->buckets[i]);
	free(thread->stacks);
	thread->stacks = NULL;
}

static inline struct known_stack **bucket_of(struct stack_cache *cache, const void *top,
					     struct origin origin)
{
	return &cache->buckets[scatter((uintptr_t)top ^ (uintptr_t)origin.caller) >>
			       (64 - BUCKET_BITS)];
}

/* Innermost first: each address that matches shows that the next slot is in a live frame. */
__attribute__((no_sanitize("address", "thread"))) static inline bool
is_current(const struct known_stack *known, const void *top, struct origin origin)
{
	if (known->top != top || known->origin.caller != origin.caller ||
	    known->origin.source != origin.source)
		return false;
	for (size_t i = 0; i < known->count; i++) {
		if (*known->frames[i].slot != known->frames[i].code)
			return false;
	}
	return true;
}

static void remember(struct thread *thread, const struct known_stack *fields,
		     const struct frame *frames, uint32_t generation)
{
	if (thread->stacks &&
	    (thread->stacks->generation != generation || thread->stacks->count == MOST_KNOWN))
		stacks_forget(thread);
	if (thread->has_stale_stacks)
		stacks_forget(thread);
	if (!thread->stacks)
		thread->stacks = must_allocate(1, sizeof(*thread->stacks));

	struct stack_cache *cache = thread->stacks;
	struct known_stack **link = bucket_of(cache, fields->top, fields->origin);
	struct known_stack *known =
		must_allocate(1, sizeof(*known) + fields->count * sizeof(*frames));

	*known = *fields;
	memcpy(known->frames, frames, fields->count * sizeof(*frames));
	known->next = *link;
	*link = known;
	cache->count++;
	cache->generation = generation;
	for (size_t i = 0; i < LONGEST_CHAIN && *link; i++)
		link = &(*link)->next;
	drop_chain(cache, link);
}

static COLD const struct site *unwind_and_remember(struct thread *thread, const void *top,
						   struct origin origin)
{
	const uint32_t generation = load_relaxed(&sites_generation);
	const int program_errno = errno;
	struct known_stack known = {.top = top, .origin = origin};
	struct walk walk;

	unwind_from(origin.caller, &walk);
	/* What a signal interrupted has not called its handler. */
	while (known.count < walk.count && walk.frames[known.count].slot)
		known.count++;
	known.site = site_with_callers(site_of_origin(origin), walk.frames, &known.count);
	remember(thread, &known, walk.frames, generation);
	errno = program_errno;
	return known.site;
}

const struct site *stack_site(struct thread *thread, struct origin origin)
{
	const void *top = __builtin_frame_address(0);
	struct stack_cache *cache = thread->stacks;

	if (likely(cache && !thread->has_stale_stacks &&
		   cache->generation == load_relaxed(&sites_generation))) {
		for (const struct known_stack *known = *bucket_of(cache, top, origin); known;
		     known = known->next) {
			if (is_current(known, top, origin))
				return known->site;
		}
	}
	return unwind_and_remember(thread, top, origin);
}
