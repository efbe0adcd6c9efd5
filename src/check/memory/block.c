#include "src/check/memory/block.h"

#include <stdlib.h>
#include <string.h>
#include <valgrind/valgrind.h>

#include "src/check/base/poison.h"
#include "src/check/base/sampling.h"

/* A multiple of any alignment that a device's allocator gives. */
#define RED_ZONE ((size_t)512)
#define LEAST_EXACT_RED_ZONE (8 * RED_ZONE)
#define MOST_EXACT_RED_ZONE (128 * RED_ZONE)
#define BLOCK_ALIGNMENT 64

static struct identity tag_owners[POISON_TAGS];
static unsigned next_tag;

/* The section ends as near to the guard as its alignment allows. */
static bool block_place_guarded(struct block *block, size_t size)
{
	layers_lock();
	/* Valgrind cannot resume after a fault. */
	block->guard = RUNNING_ON_VALGRIND ? NULL : guard_acquire(block, size);
	if (!block->guard)
		sampling_admit(RUNNING_ON_VALGRIND ? BLIND_valgrind : BLIND_blocks, 0, 0, 0);
	layers_unlock();
	if (!block->guard)
		return false;
	block->whole = block->guard->pages;
	block->section = range_at(block->whole.end - round_up(size, BLOCK_ALIGNMENT), size);
	return true;
}

/* The exact depth has no guards. Its zones are read after each kernel, so they grow with the block.
 */
static size_t red_zone_size(const struct layer *layer, size_t size)
{
	if (!is_exact || !layer->is_host)
		return RED_ZONE;
	return smaller(larger(round_up(size, RED_ZONE), LEAST_EXACT_RED_ZONE), MOST_EXACT_RED_ZONE);
}

static bool block_place(struct block *block, enum offtrace_memory_kind kind, size_t size,
			struct offtrace_error *error)
{
	const struct layer *layer = block->layer;
	/* An absurd size goes on unchanged, for the device to refuse. */
	bool is_padded = kind == OFFTRACE_MEMORY_DEVICE && size && size < SIZE_MAX / 2;
	size_t margin = is_padded ? red_zone_size(layer, size) : 0;
	void *memory;

	if (is_padded && layer->is_host && !is_exact && block_place_guarded(block, size))
		return true;
	if (!layer->inner_ops->allocate(layer->inner, kind, size + 2 * margin, &memory, error))
		return false;
	block->whole = range_at((uintptr_t)memory, size + 2 * margin);
	block->section = range_at(block->whole.begin + margin, size);
	return true;
}

struct block *block_allocate(struct layer *layer, enum offtrace_memory_kind kind, size_t size,
			     struct offtrace_error *error)
{
	struct block *block = must_allocate(1, sizeof(*block));

	block->layer = layer;
	block->kind = kind;
	if (!block_place(block, kind, size, error)) {
		free(block);
		return NULL;
	}
	layers_lock();
	range_set_add(&layer->blocks, &block->whole);
	layer->extent = range_around(layer->extent, block->whole);
	layers_unlock();
	return block;
}

void block_remove(struct block *block)
{
	block_set_written(block);
	fence_remove(&block->fences[SIDE_BEFORE]);
	fence_remove(&block->fences[SIDE_AFTER]);
	range_set_remove(&block->layer->blocks, &block->whole);
}

bool block_free(struct block *block, struct offtrace_error *error)
{
	const struct layer *layer = block->layer;
	bool is_freed =
		block->guard || layer->inner_ops->release(layer->inner, block->kind,
							  (void *)block->whole.begin, error);

	if (block->guard) {
		layers_lock();
		guard_release(block->guard);
		layers_unlock();
	}
	free(block);
	return is_freed;
}

struct block *block_at(const struct layer *layer, uintptr_t address)
{
	return OWNER(range_set_find(&layer->blocks, range_at(address, 1)), struct block, whole);
}

struct event_bad_address block_describe(const struct block *block, uintptr_t address)
{
	return (struct event_bad_address){
		.header.type = EVENT_bad_address,
		.fault = block->is_freed ? ADDRESS_freed : ADDRESS_other_device,
		.offset = address - block->section.begin,
		.block = block->section.begin,
		.block_size = range_size(block->section),
		.owner = block->layer->number,
		.allocated_at = block->identity.site,
		.freed_at = block->freed_at,
		.is_mapping = block->identity.mapping || block->identity.variable,
		.variable = block->identity.variable,
	};
}

static struct range block_red_zone(const struct block *block, enum side side)
{
	return side == SIDE_BEFORE ? (struct range){block->whole.begin, block->section.begin}
				   : (struct range){block->section.end, block->whole.end};
}

static void red_fill(void *bytes, size_t size, unsigned byte)
{
	memset(bytes, (int)byte, size);
}

static bool block_paint(struct block *block, enum side side)
{
	return layer_fill(block->layer, block_red_zone(block, side), red_fill, RED_BYTE);
}

static void block_poison(struct block *block)
{
	block->tag = next_tag++ % POISON_TAGS;
	tag_owners[block->tag] = block->identity;
	block->is_unwritten = layer_fill(block->layer, block->section, poison_fill, block->tag);
	if (block->is_unwritten)
		TAILQ_INSERT_HEAD(&block->layer->unwritten_blocks, block, unwritten_link);
}

void block_prepare(struct block *block, struct identity identity, struct range section,
		   bool is_filled)
{
	block_set_written(block);
	block->identity = identity;
	block->section = section;
	block->has_red_zones = block_paint(block, SIDE_BEFORE) && block_paint(block, SIDE_AFTER);
	if (!is_filled)
		block_poison(block);
}

void block_set_written(struct block *block)
{
	if (block->is_unwritten)
		TAILQ_REMOVE(&block->layer->unwritten_blocks, block, unwritten_link);
	block->is_unwritten = false;
}

struct identity block_of_tag(unsigned tag)
{
	return tag_owners[tag];
}

uint64_t block_origin(const struct block *block)
{
	uint64_t sites = (uint64_t)block->identity.variable << 32 | block->identity.site;

	/* Without debug information only the size tells a construct's variables apart. */
	return block->identity.variable ? sites : sites ^ range_size(block->section) << 20;
}

void block_admit(const struct block *block, enum blind_spot reason)
{
	sampling_admit(reason, block_origin(block), block->identity.mapping,
		       block->identity.variable);
}

static void block_emit_overrun(const struct block *block, struct range access, bool written,
			       bool refinement)
{
	/* A kernel can reach a block that its construct does not name, through a pointer. */
	struct launch_site launch_site =
		block->last_launch.kernel ? block->last_launch : block->layer->latest_launch;
	bool before = access.begin < block->section.begin;

	EMIT(device_overrun, BLOCK_VALUES(block), .site = launch_site.site,
	     .kernel = launch_site.kernel, .before = before,
	     .distance =
		     before ? block->section.begin - access.begin : access.end - block->section.end,
	     .written = written, .refinement = refinement);
}

void block_catch_overrun(struct block *block, struct range access, bool written)
{
	enum side side = access.begin < block->section.begin ? SIDE_BEFORE : SIDE_AFTER;

	if (!atomic_exchange(&block->overrun_caught[side], true))
		block_emit_overrun(block, access, written, false);
}

/* From the first to the last byte of a zone that is no longer red. */
static struct range zone_damage(struct layer *layer, struct range zone)
{
	size_t size = range_size(zone);
	const unsigned char *bytes = size ? (const void *)layer_view(layer, zone, zone) : NULL;
	struct range damage = {0, size};

	if (!bytes || (bytes[0] == RED_BYTE && !memcmp(bytes, bytes + 1, size - 1)))
		return (struct range){0};
	while (damage.begin < size && bytes[damage.begin] == RED_BYTE)
		damage.begin++;
	while (range_size(damage) && bytes[damage.end - 1] == RED_BYTE)
		damage.end--;
	return range_at(zone.begin + damage.begin, range_size(damage));
}

static uintptr_t block_furthest_breach(const struct block *block, enum side side)
{
	if (!block->guard)
		return 0;
	return side == SIDE_BEFORE ? block->guard->lowest : block->guard->highest;
}

static void block_check_side(struct block *block, enum side side)
{
	struct range near = zone_damage(block->layer, block_red_zone(block, side));
	uintptr_t breach = block_furthest_breach(block, side);
	struct range far = {0};
	bool was_caught = atomic_exchange(&block->overrun_caught[side], false);

	if (breach)
		far = zone_damage(block->layer, range_pages(range_at(breach, 1)));
	if (range_size(far))
		block_emit_overrun(block, far, true, was_caught);
	else if (breach)
		block_emit_overrun(block, range_at(breach, 1), range_size(near) != 0, was_caught);
	else if (range_size(near))
		block_emit_overrun(block, near, true, was_caught);
	if (range_size(near))
		block->has_red_zones = block_paint(block, side);
}

void block_check_bounds(struct block *block)
{
	if (!block->has_red_zones)
		return;
	block_check_side(block, SIDE_BEFORE);
	block_check_side(block, SIDE_AFTER);
	if (block->guard)
		guard_repair(block->guard);
}
