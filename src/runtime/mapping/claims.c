#include "src/runtime/mapping/claims.h"

#include <pthread.h>

#include "src/runtime/mapping/block_cache.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;

static COLD void wake_sleepers(void)
{
	pthread_mutex_lock(&mutex);
	pthread_cond_broadcast(&released);
	pthread_mutex_unlock(&mutex);
}

static inline void unlock_and_wake(struct mapping *mapping)
{
	const bool is_wanted = mapping->is_wanted;

	mapping->is_wanted = false;
	lock_release(&mapping->lock);
	if (unlikely(is_wanted))
		wake_sleepers();
}

static void unpin(struct item *item)
{
	lock_acquire(&item->mapping->lock);
	item->mapping->pins--;
	unlock_and_wake(item->mapping);
	item->is_pinned = false;
}

void claims_publish(struct item *item)
{
	lock_acquire(&item->mapping->lock);
	store_relaxed(&item->mapping->claimant, NULL);
	unlock_and_wake(item->mapping);
	item->is_claimed = false;
}

static void retire(struct construct *construct, struct item *item)
{
	struct mapping *mapping = item->mapping;
	const uintptr_t block = mapping->device_begin - mapping->padding;
	const size_t size = mapping->end - mapping->begin + mapping->padding;

	table_remove(mapping);
	unlock_and_wake(mapping);
	construct->item = item;
	if (mapping->is_exposed && !shadow && !construct->device->plugin->is_host)
		block_cache_give_exposed(construct, block, size);
	else
		block_cache_give(construct, block, size, PURPOSE_mapping);
	mapping_free(construct->thread, mapping);
	item->is_last = false;
}

static void unpin_all(struct construct *construct)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		if (construct->items[i].is_pinned) {
			construct_wait(construct);
			unpin(&construct->items[i]);
		}
	}
}

/* Last item first, so that a mapping is freed after every other item has let go of it. */
void claims_settle(struct construct *construct)
{
	if (construct->is_queue_busy)
		construct_wait(construct);
	for (size_t i = construct->item_count; i-- > 0;) {
		struct item *item = &construct->items[i];

		if (item->is_pinned)
			unpin(item);
		if (item->is_claimed && !item->mapping->is_dying)
			claims_publish(item);
		if (item->is_last)
			retire(construct, item);
	}
}

bool claims_are_wanted(const struct construct *construct)
{
	bool is_wanted = false;

	for (size_t i = 0; i < construct->item_count && !is_wanted; i++) {
		struct mapping *mapping = construct->items[i].mapping;

		if (!construct->items[i].is_claimed)
			continue;
		lock_acquire(&mapping->lock);
		is_wanted = mapping->is_wanted;
		lock_release(&mapping->lock);
	}
	return is_wanted;
}

/* The thread with a claim on this mapping, which will wake the caller; NULL if there is none. */
static struct thread *want_claim(struct mapping *mapping, uint64_t id)
{
	lock_acquire(&mapping->lock);

	struct thread *claimant = mapping->id == id ? load_relaxed(&mapping->claimant) : NULL;

	mapping->is_wanted |= claimant != NULL;
	lock_release(&mapping->lock);
	return claimant;
}

static bool waits_for(const struct thread *thread, const struct thread *other)
{
	while (thread && thread != other)
		thread = thread->waits_for;
	return thread;
}

static void sleep_on_claim(struct construct *construct, struct mapping *mapping, uint64_t id)
{
	struct thread *self = construct->thread;
	struct thread *claimant;
	bool has_settled = false;

	pthread_mutex_lock(&mutex);
	while ((claimant = want_claim(mapping, id))) {
		if (!has_settled && waits_for(claimant, self)) {
			pthread_mutex_unlock(&mutex);
			claims_settle(construct);
			has_settled = true;
			pthread_mutex_lock(&mutex);
			continue;
		}
		/* A thread with no claims left is in no circle, whatever the others last wrote. */
		self->waits_for = has_settled ? NULL : claimant;
		pthread_cond_wait(&released, &mutex);
		self->waits_for = NULL;
	}
	pthread_mutex_unlock(&mutex);
}

void claims_wait(struct construct *construct, struct mapping *mapping)
{
	const struct item *item = construct->item;
	const uint64_t id = mapping->id;
	const uint32_t holder = load_relaxed(&mapping->claimant)->tid;

	lock_release(&mapping->lock);
	unpin_all(construct);
	EMIT(wait_begin, .kind = WAIT_mapping, .mapping = id, .holder = holder);
	sleep_on_claim(construct, mapping, id);
	EMIT(wait_end, .kind = WAIT_mapping);
	construct->item = item;
}

static bool want_pins(struct mapping *mapping)
{
	lock_acquire(&mapping->lock);

	const bool is_pinned = mapping->pins;

	mapping->is_wanted |= is_pinned;
	lock_release(&mapping->lock);
	return is_pinned;
}

static void sleep_on_pins(struct mapping *mapping)
{
	if (!want_pins(mapping))
		return;
	EMIT(wait_begin, .kind = WAIT_mapping, .mapping = mapping->id);
	pthread_mutex_lock(&mutex);
	while (want_pins(mapping))
		pthread_cond_wait(&released, &mutex);
	pthread_mutex_unlock(&mutex);
	EMIT(wait_end, .kind = WAIT_mapping);
}

void claims_wait_for_pins(struct construct *construct)
{
	unpin_all(construct);
	for (size_t i = 0; i < construct->item_count; i++) {
		if (construct->items[i].is_last)
			sleep_on_pins(construct->items[i].mapping);
	}
}

void claims_discard(struct thread *thread, struct mapping *mapping)
{
	table_remove(mapping);

	const bool is_in_use = mapping->pins;

	lock_release(&mapping->lock);
	/* A faulty program may still be copying it. Then the record is lost, not reused. */
	if (!is_in_use)
		mapping_free(thread, mapping);
}

void claims_at_fork(enum fork_stage stage)
{
	if (stage == FORK_CHILD)
		pthread_cond_init(&released, NULL);
	mutex_at_fork(&mutex, stage);
}
