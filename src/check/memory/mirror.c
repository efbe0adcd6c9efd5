#include "src/check/memory/mirror.h"

#include <stdlib.h>

#include "src/check/base/sampling.h"
#include "src/check/memory/freed_blocks.h"

struct mirror_list all_mirrors;

static struct range_set mirrors_by_id;

/* Apart from the layers' lock, whose holder may be waiting for a driver's thread that is in free.
 */
static struct lock host_lock;

static void host_index_lock(void)
{
	checks_depth++;
	lock_acquire(&host_lock);
}

static void host_index_unlock(void)
{
	lock_release(&host_lock);
	checks_depth--;
}

void mirrors_at_fork(enum fork_stage stage)
{
	lock_at_fork(&host_lock, stage);
}

static void mirror_index(struct mirror *mirror)
{
	range_set_add(&mirrors_by_id, &mirror->id);
	LIST_INSERT_HEAD(&all_mirrors, mirror, link);
	if (mirror->image)
		TAILQ_INSERT_TAIL(&mirror->layer->globals, mirror, global_link);
	host_index_lock();
	range_set_add(&mirror->layer->mirrors_by_host, &mirror->host);
	host_index_unlock();
}

struct mirror *mirror_new(struct layer *layer, uint64_t id, struct range host, uintptr_t device,
			  uint32_t image)
{
	struct mirror *mirror = must_allocate(1, sizeof(*mirror));
	size_t size = range_size(host);

	*mirror = (struct mirror){
		.layer = layer,
		.id = range_at(id, 1),
		.host = host,
		.device = range_at(device, size),
		.image = image,
		.snapshot.size = size,
		.unfetched.size = size,
		.pointers.size = size,
		.stale.size = size,
		.requested.size = size,
		.equal_at = layer->activity,
	};
	if (!range_set_add(&layer->mirrors_by_address, &mirror->device)) {
		free(mirror);
		return NULL;
	}
	layer->extent = range_around(layer->extent, mirror->device);
	mirror_index(mirror);
	return mirror;
}

void mirror_leave_host(struct mirror *mirror)
{
	host_index_lock();
	range_set_remove(&mirror->layer->mirrors_by_host, &mirror->host);
	host_index_unlock();
}

void mirror_free(struct mirror *mirror)
{
	mirror_leave_host(mirror);
	mirror_set_stale(mirror, false);
	range_set_remove(&mirror->layer->mirrors_by_address, &mirror->device);
	range_set_remove(&mirrors_by_id, &mirror->id);
	LIST_REMOVE(mirror, link);
	if (mirror->image)
		TAILQ_REMOVE(&mirror->layer->globals, mirror, global_link);
	snapshot_free(&mirror->snapshot);
	marks_free(&mirror->unfetched);
	marks_free(&mirror->pointers);
	marks_free(&mirror->stale);
	marks_free(&mirror->requested);
	free(mirror);
}

void mirror_set_stale(struct mirror *mirror, bool is_stale)
{
	if (mirror->is_stale == is_stale)
		return;
	mirror->is_stale = is_stale;
	if (is_stale) {
		TAILQ_INSERT_HEAD(&mirror->layer->stale_mirrors, mirror, stale_link);
		return;
	}
	TAILQ_REMOVE(&mirror->layer->stale_mirrors, mirror, stale_link);
	mirror->staleness = (struct staleness){0};
}

struct mirror *mirror_by_id(uint64_t id)
{
	return OWNER(range_set_find(&mirrors_by_id, range_at(id, 1)), struct mirror, id);
}

struct mirror *mirror_on_device(const struct layer *layer, struct range addresses)
{
	return OWNER(range_set_find(&layer->mirrors_by_address, addresses), struct mirror, device);
}

bool address_is_on_device(uintptr_t address)
{
	for (const struct layer *layer = layers_first(); layer; layer = layer->next)
		if (block_at(layer, address) || mirror_on_device(layer, range_at(address, 1)))
			return true;
	return freed_block_at(address);
}

static struct mirror *mirror_on_host(const struct layer *layer, struct range addresses)
{
	return OWNER(range_set_find(&layer->mirrors_by_host, addresses), struct mirror, host);
}

uint64_t mirror_id_on_host(const struct layer *layer, struct range addresses)
{
	host_index_lock();

	const struct mirror *mirror = mirror_on_host(layer, addresses);
	uint64_t id = mirror ? mirror->id.begin : 0;

	host_index_unlock();
	return id;
}

uint64_t mirror_lose_host(struct layer *layer, struct range addresses)
{
	host_index_lock();

	struct mirror *mirror = mirror_on_host(layer, addresses);
	uint64_t id = mirror ? mirror->id.begin : 0;

	if (mirror) {
		mirror->has_lost_host = true;
		range_set_remove(&layer->mirrors_by_host, &mirror->host);
	}
	host_index_unlock();
	return id;
}

void mirrors_note_passed_on(struct range addresses)
{
	host_index_lock();
	for (const struct layer *layer = layers_first(); layer; layer = layer->next) {
		struct mirror *mirror = mirror_on_host(layer, addresses);

		if (mirror)
			mirror->passed_on = range_within(addresses, mirror->host).begin + 1;
	}
	host_index_unlock();
}

uint64_t mirror_origin(const struct mirror *mirror)
{
	return mirror->block ? block_origin(mirror->block) : mirror->host.begin;
}

void mirror_admit(const struct mirror *mirror, enum blind_spot reason)
{
	sampling_admit(reason, mirror_origin(mirror), mirror->id.begin, mirror->variable);
}
