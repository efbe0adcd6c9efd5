#include "src/runtime/mapping/mapping.h"

#include <inttypes.h>
#include <stdlib.h>

#include "src/runtime/device/devices.h"
#include "tracepoints/text.h"

#define SLAB_SIZE 64
/* A thread takes this many from the pool at a time, and gives back what exceeds twice that. */
#define BATCH_SIZE 32

struct slab {
	struct mapping mappings[SLAB_SIZE];
	struct slab *next;
};

static struct lock pool_lock;
static struct slab *_Atomic slabs;
static struct mapping *pool;

static void move_first(struct mapping **to, struct mapping **from)
{
	struct mapping *mapping = *from;

	*from = mapping->next_free;
	mapping->next_free = *to;
	*to = mapping;
}

static void add_slab(void)
{
	struct slab *slab = must_allocate_lines(sizeof(*slab));

	for (size_t i = 0; i < SLAB_SIZE; i++) {
		slab->mappings[i].next_free = pool;
		pool = &slab->mappings[i];
	}
	slab->next = load_relaxed(&slabs);
	store_release(&slabs, slab);
}

static __attribute__((noinline)) void take_batch(struct thread *thread)
{
	lock_acquire(&pool_lock);
	if (!pool)
		add_slab();
	do
		move_first(&thread->free_mappings, &pool);
	while (++thread->free_mapping_count < BATCH_SIZE && pool);
	lock_release(&pool_lock);
}

static __attribute__((noinline)) void return_batch(struct thread *thread)
{
	lock_acquire(&pool_lock);
	for (; thread->free_mapping_count > BATCH_SIZE; thread->free_mapping_count--)
		move_first(&pool, &thread->free_mappings);
	lock_release(&pool_lock);
}

/* Field by field: a thread with a stale pointer may be at the lock and the id. */
struct mapping *mapping_new(struct thread *thread, struct device *device, uintptr_t begin,
			    size_t size)
{
	if (unlikely(!thread->free_mappings))
		take_batch(thread);

	struct mapping *mapping = thread->free_mappings;

	thread->free_mappings = mapping->next_free;
	thread->free_mapping_count--;
	mapping->device = device;
	mapping->base = mapping->begin = begin;
	mapping->end = begin + size;
	mapping->count = mapping->hold = mapping->entry = 0;
	mapping->creator = 0;
	mapping->padding = 0;
	mapping->is_dying = mapping->is_filled = mapping->is_inherited = false;
	mapping->is_freed = mapping->is_excused = false;
	mapping->variable = mapping->site = mapping->label = 0;
	store_relaxed(&mapping->claimant, NULL);
	return mapping;
}

void mapping_free(struct thread *thread, struct mapping *mapping)
{
	if (mapping->attachments) {
		free(mapping->attachments);
		mapping->attachments = NULL;
		store_relaxed(&mapping->has_attachments, false);
	}
	mapping->next_free = thread->free_mappings;
	thread->free_mappings = mapping;
	if (unlikely(++thread->free_mapping_count > 2 * BATCH_SIZE))
		return_batch(thread);
}

void mappings_visit(void (*visit)(const struct mapping *mapping, void *context), void *context)
{
	for (struct slab *slab = load_acquire(&slabs); slab; slab = slab->next) {
		for (size_t i = 0; i < SLAB_SIZE; i++) {
			struct mapping *mapping = &slab->mappings[i];

			lock_acquire(&mapping->lock);
			if (mapping->id && !mapping->is_dying)
				visit(mapping, context);
			lock_release(&mapping->lock);
		}
	}
}

void mapping_describe(struct text *text, const struct mapping *mapping)
{
	const struct entry *entry = registry_entry_by_id(mapping->entry);
	const char *name =
		entry ? entry->name : site_by_id(mapping->label ?: mapping->variable)->name;

	text_add(text, "%s (%" PRIuPTR " bytes at 0x%" PRIxPTR, *name ? name : "a section",
		 mapping->end - mapping->begin, mapping->begin);
	if (entry)
		text_add(text, ", declare target)");
	else
		text_add(text, ", mapped at %s)", site_by_id(mapping->site)->where);
}

struct event_mapping_state mapping_state(const struct mapping *mapping, enum state_cause cause)
{
	return (struct event_mapping_state){
		.header.type = EVENT_mapping_state,
		.mapping = mapping->id,
		.device = mapping->device->number,
		.kind = mapping_shown_kind(mapping),
		.variable = mapping->variable,
		.site = mapping->site,
		.entry = mapping->entry,
		.host = mapping->begin,
		.size = mapping->end - mapping->begin,
		.device_address = mapping->device_begin,
		.count = mapping->count,
		.hold = mapping->hold,
		.label = mapping->label,
		.inherited = mapping->is_inherited,
		.cause = cause,
	};
}

/* The threads that had claims and pins are not in the child. One that was dying stays mapped. */
static void inherit(struct mapping *mapping)
{
	mapping->is_inherited = true;
	mapping->is_wanted = mapping->is_dying = false;
	mapping->pins = 0;
	store_relaxed(&mapping->claimant, NULL);
}

void mappings_at_fork(enum fork_stage stage)
{
	if (stage == FORK_PREPARE)
		lock_acquire(&pool_lock);
	for (struct slab *slab = load_acquire(&slabs); slab; slab = slab->next) {
		for (size_t i = 0; i < SLAB_SIZE; i++) {
			if (stage == FORK_CHILD)
				inherit(&slab->mappings[i]);
			lock_at_fork(&slab->mappings[i].lock, stage);
		}
	}
	if (stage != FORK_PREPARE)
		lock_release(&pool_lock);
}
