#include "src/check/memory/reach.h"

#include <string.h>

#include "src/check/base/sampling.h"

/* A mapper can name a hundred thousand. */
#define REACH_LIMIT 4096

/* Pointers that the program has put there itself are looked for in the first so many bytes. */
#define SEARCHED_BYTES ((size_t)2048)

static void reach_add(struct reach *reach, uintptr_t address, bool is_direct)
{
	struct layer *layer = reach->layer;

	if (!range_holds(layer->extent, address))
		return;

	struct mirror *mirror = mirror_on_device(layer, range_at(address, 1));
	struct block *block = mirror ? NULL : block_at(layer, address);
	uint64_t *reached_at = mirror ? &mirror->reached_at : block ? &block->reached_at : NULL;

	if (!reached_at || *reached_at == layer->activity ||
	    (block && !range_holds(block->section, address)))
		return;
	*reached_at = layer->activity;
	if (reach->count == REACH_LIMIT) {
		sampling_admit(BLIND_blocks, 0, 0, 0);
		if (mirror) {
			mirror->is_device_known = false;
			mirror->unseen_kernels |= kernel_bit(layer->latest_launch.kernel);
		}
		return;
	}
	if (reach->count == reach->capacity) {
		reach->capacity = 2 * reach->capacity + 16;
		reach->list = must_resize(reach->list, reach->capacity, sizeof(*reach->list));
	}
	reach->list[reach->count++] =
		(struct reached){.address = mirror ? mirror->device.begin : block->section.begin,
				 .is_direct = is_direct};
}

static void reach_add_words(struct reach *reach, const char *bytes, size_t size)
{
	const uintptr_t lowest = reach->layer->extent.begin,
			count = range_size(reach->layer->extent);
	uintptr_t value;

	for (size_t at = 0; bytes && at + sizeof(value) <= size; at += sizeof(value)) {
		memcpy(&value, bytes + at, sizeof(value));
		if (unlikely(value - lowest < count))
			reach_add(reach, value, false);
	}
}

/* Reading a GPU's memory at each launch would cost too much, so this reads the snapshot. */
static void reach_follow_snapshot(struct reach *reach, const struct mirror *mirror)
{
	const struct chunk *chunks = mirror->snapshot.chunks;
	struct range rest = marks_span(&mirror->pointers, mirror_offsets(mirror));

	reach_add_words(reach, chunks[0].device, smaller(range_size(mirror->host), SEARCHED_BYTES));
	for (size_t line = round_down(rest.begin, MARKS_PER_WORD);
	     line < rest.end && reach->count < REACH_LIMIT; line += MARKS_PER_WORD)
		if (marks_word(&mirror->pointers, line) && chunks[line / CHUNK].device)
			reach_add_words(reach, chunks[line / CHUNK].device + line % CHUNK,
					MARKS_PER_WORD);
}

static void reach_follow_every_word(struct reach *reach, struct range rest)
{
	while ((rest.begin = lines_find_word(rest, reach->layer->extent)) < rest.end) {
		reach_add(reach, *(const uintptr_t *)rest.begin, false);
		rest.begin++;
	}
}

static void reach_follow(struct reach *reach, uintptr_t address)
{
	const struct mirror *mirror = mirror_on_device(reach->layer, range_at(address, 1));
	const struct block *block = block_at(reach->layer, address);

	if (is_exact && reach->layer->is_host && (mirror || block))
		reach_follow_every_word(reach, mirror ? mirror->device : block->section);
	else if (mirror && mirror->snapshot.chunks)
		reach_follow_snapshot(reach, mirror);
	else if (block && reach->layer->is_host)
		reach_add_words(reach, (const char *)address,
				smaller(block->section.end - address, SEARCHED_BYTES));
}

struct reach reach_find(struct layer *layer, const struct offtrace_launch *launch,
			const struct named_items *items)
{
	struct reach reach = {.layer = layer};
	const struct mirror *mirror;

	for (uint32_t index = launch->has_environment; index < launch->argument_count; index++)
		reach_add(&reach, launch->arguments[index], true);
	for (size_t index = 0; index < items->count; index++)
		if ((mirror = mirror_by_id(items->list[index].mapping)))
			reach_add(&reach, mirror->device.begin, true);
	TAILQ_FOREACH(mirror, &layer->globals, global_link)
		reach_add(&reach, mirror->device.begin, false);
	for (size_t index = 0; index < reach.count && reach.count < REACH_LIMIT; index++)
		reach_follow(&reach, reach.list[index].address);
	return reach;
}

struct mirror *reached_mirror(const struct reach *reach, const struct reached *reached)
{
	return mirror_on_device(reach->layer, range_at(reached->address, 1));
}

struct reached *reach_of_mirror(const struct reach *reach, const struct mirror *mirror)
{
	FOR_EACH_REACHED(reached, reach)
		if (reached->address == mirror->device.begin)
			return reached;
	return NULL;
}
