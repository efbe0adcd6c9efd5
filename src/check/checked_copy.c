#include "src/check/check_module.h"

#include <stdlib.h>
#include <string.h>

#include "src/check/base/bytes.h"
#include "src/check/base/poison.h"
#include "src/check/exact_depth.h"
#include "src/check/memory/changes.h"
#include "src/check/memory/freed_blocks.h"
#include "src/check/memory/intent.h"
#include "src/check/updates.h"
#include "src/check/watch/host_reads.h"

/* From this size on, what is copied would not stay in the cache. */
#define STREAMED_TRANSFER ((size_t)8 << 20)

/* Up to this size it is examined as a whole. */
#define SMALL_TRANSFER ((size_t)64 << 10)

struct copying {
	struct layer *layer;
	enum direction direction;
	void *to;
	const void *from;
	struct range device;
	const char *bytes; /* On the host's side: the program's, or a buffer of the runtime's. */
	struct event_transfer event;

	uint64_t mirror_id;   /* Of the mapping whose two sides it makes equal, or 0. */
	struct range offsets; /* In that mapping; else from 0. */
	uint64_t activity;    /* The layer's, at the start. */
	bool seeks_poison;
	size_t first_word; /* The offset in `bytes` of the block's first whole word. */

	uint64_t *hashes; /* Of each chunk, unless it is small. */
	size_t hash_count;
	uint64_t hash; /* Of it all, or 0. */
	bool has_poison;
	uint64_t copying_time;
	struct exact_copy exact;
};

static bool copy_is_small(const struct copying *copy)
{
	return range_size(copy->device) <= SMALL_TRANSFER;
}

/* A routine's copy from or to some other place on the host is no exchange. */
static void mirror_note_routine(struct mirror *mirror, struct range addresses, bool is_written)
{
	struct range offsets = range_within(addresses, mirror->device);

	marks_clear(is_written ? &mirror->stale : &mirror->requested, offsets);
	mirror->was_read_by_routine |= !is_written;
}

static void copy_find_mirror(struct copying *copy)
{
	struct mirror *mirror = mirror_on_device(copy->layer, copy->device);

	if (!mirror)
		return;

	struct range offsets = range_within(copy->device, mirror->device);

	if (range_size(offsets) != range_size(copy->device) ||
	    (copy->event.cause == CAUSE_api &&
	     (uintptr_t)copy->bytes != mirror->host.begin + offsets.begin)) {
		mirror_note_routine(mirror, copy->device, copy->direction == DIRECTION_to_device);
		return;
	}
	copy->mirror_id = mirror->id.begin;
	copy->offsets = offsets;
}

/* A small result can hold the poison of another block, where a kernel computed it from that. */
static bool copy_may_fetch_poison(const struct copying *copy, const struct block *block)
{
	return copy->direction == DIRECTION_from_device &&
	       (block->is_unwritten || (copy_is_small(copy) && !block->was_sent_poison));
}

static void copy_emit_bad_address(const struct copying *copy, const struct block *block,
				  enum address_use use, uintptr_t address)
{
	struct event_bad_address event = block_describe(block, address);

	event.use = use;
	event.construct = intent.kind;
	event.site = intent.launch_site.site;
	event.device = use == USE_clause ? HOST_NUMBER : copy->layer->number;
	event.argument = copy->event.variable;
	event.size = range_size(copy->device);
	runtime.emit(&event.header);
}

/* A clause may name a device's block as host data, or data that is associated with a freed one. */
static void copy_check_addresses(const struct copying *copy)
{
	const struct block *freed = freed_block_at(copy->device.begin);
	const struct block *named = block_at(copy->layer, copy->event.host);

	if (freed)
		copy_emit_bad_address(copy, freed,
				      copy->direction == DIRECTION_to_device ? USE_destination
									     : USE_source,
				      copy->device.begin);
	if (named && named->kind == OFFTRACE_MEMORY_DEVICE && !runtime.has_unified_memory() &&
	    copy->event.host != copy->device.begin)
		copy_emit_bad_address(copy, named, USE_clause, copy->event.host);
}

static void copy_prepare(struct copying *copy)
{
	const struct range host = range_at((uintptr_t)copy->bytes, range_size(copy->device));

	if (copy->direction == DIRECTION_to_device)
		host_reads_on_send(host, copy->layer->number, intent.launch_site.site);
	else
		host_reads_cancel(host);
	layers_lock();
	copy->activity = copy->layer->activity;
	if (copy->event.cause != CAUSE_api)
		copy_check_addresses(copy);
	copy_find_mirror(copy);
	copy->exact = (struct exact_copy){
		copy->layer,	 copy->direction, copy->device, (uintptr_t)copy->bytes,
		copy->mirror_id, copy->offsets,	  NULL};
	if (is_exact)
		exact_before_copy(&copy->exact);

	const struct block *block = block_at(copy->layer, copy->device.begin);

	if (block && block->has_red_zones) {
		copy->seeks_poison = copy_may_fetch_poison(copy, block);
		copy->first_word = (block->section.begin - copy->device.begin) % POISON_WORD;
	}
	layers_unlock();
	if (!copy_is_small(copy))
		copy->hashes =
			must_allocate(range_size(copy->device) / CHUNK + 2, sizeof(uint64_t));
}

/* The part of the copy, counted from its start, that lies in one chunk. */
static struct range copy_piece(const struct copying *copy, size_t index)
{
	return range_within(range_at(index * CHUNK, CHUNK), copy->offsets);
}

static void copy_examine_piece(struct copying *copy, const char *bytes, struct range piece)
{
	size_t skipped = (copy->first_word - piece.begin) % POISON_WORD;
	size_t searched = range_size((struct range){piece.begin + skipped, piece.end});

	copy->hashes[copy->hash_count++] = bytes_hash(bytes + piece.begin, range_size(piece));
	if (copy->seeks_poison && !copy->has_poison)
		copy->has_poison = poison_find(bytes + piece.begin + skipped, searched) < searched;
}

/* On the host device each chunk is examined while copying has it in the cache. */
static void copy_run_fused(struct copying *copy)
{
	bool is_streamed = range_size(copy->device) >= STREAMED_TRANSFER;

	FOR_EACH_CHUNK(index, copy->offsets) {
		struct range piece = copy_piece(copy, index);
		char *to = (char *)copy->to + piece.begin;
		const char *from = (const char *)copy->from + piece.begin;

		if (is_streamed)
			bytes_stream(to, from, range_size(piece));
		else
			memcpy(to, from, range_size(piece));
		copy_examine_piece(copy, copy->from, piece);
	}
	bytes_fence();
}

static void copy_examine(struct copying *copy)
{
	if (copy_is_small(copy)) {
		copy->has_poison = copy->seeks_poison;
		return;
	}
	FOR_EACH_CHUNK(index, copy->offsets)
		copy_examine_piece(copy, copy->bytes, copy_piece(copy, index));
}

static bool copy_run(struct copying *copy, struct offtrace_queue *queue,
		     struct offtrace_error *error)
{
	struct layer *layer = copy->layer;
	const struct offtrace_device_ops *ops = layer->inner_ops;
	uint64_t issued = clock_now();
	bool is_fused = layer->is_host && !queue && !copy_is_small(copy) &&
			!range_size(range_common(copy->device, range_at((uintptr_t)copy->bytes,
									range_size(copy->device))));

	if (is_fused)
		copy_run_fused(copy);
	else if (!(copy->direction == DIRECTION_to_device
			   ? ops->copy_to_device
			   : ops->copy_from_device)(layer->inner, queue, copy->to, copy->from,
						    range_size(copy->device), error) ||
		 !queue_finish(layer, queue, issued, error))
		return false;
	copy->copying_time = clock_now() - issued;
	if (!is_fused)
		copy_examine(copy);
	return true;
}

/* No snapshot is needed of a mapping that is fetched whole as it is deleted. */
static bool is_last_copy(const struct copying *copy, const struct mirror *mirror)
{
	return mirror->is_deleted && range_size(copy->offsets) == range_size(mirror->host);
}

static void copy_update_mirror(const struct copying *copy, struct mirror *mirror)
{
	const enum host_interest interest =
		copy->direction == DIRECTION_to_device ? INTEREST_SENT : INTEREST_FETCHED;

	if (is_last_copy(copy, mirror))
		snapshot_free(&mirror->snapshot);
	else if (changes_are_followed(mirror))
		changes_record_exchange(mirror, copy->offsets, copy->bytes);
	mirror->interest = larger(mirror->interest, interest);
	marks_clear(&mirror->requested, copy->offsets);
	if (copy->event.cause == CAUSE_pointer)
		marks_set(&mirror->pointers, copy->offsets);
	mirror->exchanged_hash = 0;
	if (range_size(copy->offsets) != range_size(mirror->host))
		return;
	mirror->equal_at = copy->activity;
	if (copy_is_small(copy))
		mirror->exchanged_hash = copy->hash;
}

static struct poison_survey copy_survey(const struct copying *copy)
{
	struct range words = {copy->first_word, range_size(copy->device)};

	return poison_survey(copy->bytes + words.begin, range_size(words));
}

/* A flag or a short is smaller than a word, so the survey cannot see its poison. */
static bool copy_is_unwritten_scalar(const struct copying *copy, const struct block *block)
{
	size_t size = range_size(block->section);

	return block->is_unwritten && range_size(copy->device) == size &&
	       poison_is_prefix(copy->bytes, size, block->tag);
}

static void copy_report_poison(const struct copying *copy, const struct block *block)
{
	if (copy_is_unwritten_scalar(copy, block)) {
		size_t size = range_size(block->section);

		EMIT(unwritten_copy, BLOCK_VALUES(block), .host = copy->event.host, .copied = size,
		     .size = size, .bytes = size, .runs = 1, .longest = size);
		return;
	}

	struct poison_survey survey = copy_survey(copy);

	if (!survey.runs)
		return;

	size_t copy_offset = copy->device.begin - block->section.begin;
	size_t base = copy_offset + copy->first_word;
	unsigned tag = poison_tag_at(copy->bytes + copy->first_word + survey.longest.begin);
	bool foreign = !block->is_unwritten || tag != block->tag;
	struct identity origin = foreign ? block_of_tag(tag) : block->identity;

	EMIT(unwritten_copy, BLOCK_VALUES(block), .host = copy->event.host,
	     .copy_offset = copy_offset, .copied = range_size(copy->device),
	     .offset = base + survey.span.begin, .size = range_size(survey.span),
	     .bytes = survey.bytes, .runs = survey.runs,
	     .longest_offset = base + survey.longest.begin, .longest = range_size(survey.longest),
	     .foreign = foreign, .origin = origin.variable, .origin_allocated_at = origin.site);
}

static void copy_update_block(const struct copying *copy, struct block *block)
{
	bool is_sent = copy->direction == DIRECTION_to_device;

	if (copy->event.cause == CAUSE_firstprivate)
		block->identity.variable = copy->event.variable;
	/* Memcheck judges what becomes of such bytes. */
	if (copy->has_poison && !(is_exact && copy->layer->is_host))
		copy_report_poison(copy, block);
	else if (!copy->has_poison && range_size(copy->device) == range_size(block->section))
		block_set_written(block);
	/* Padding that came back as poison may be sent again. */
	if (is_sent && (!copy_is_small(copy) || copy_survey(copy).runs))
		block->was_sent_poison = true;
}

static void copy_record(const struct copying *copy)
{
	struct mirror *mirror = mirror_by_id(copy->mirror_id);
	struct block *block = block_at(copy->layer, copy->device.begin);

	if (mirror)
		copy_update_mirror(copy, mirror);
	else if (copy->direction == DIRECTION_to_device)
		updates_after_routine(copy->layer, copy->device);
	if (block)
		copy_update_block(copy, block);
}

static void copy_emit_hash(struct copying *copy, uint64_t start)
{
	copy->hash = copy->hashes
			     ? bytes_hash(copy->hashes, copy->hash_count * sizeof(*copy->hashes))
			     : bytes_hash(copy->bytes, range_size(copy->device));
	EMIT(transfer_hash, .direction = copy->direction, .size = range_size(copy->device),
	     .mapping = copy->event.mapping, .host = copy->event.host,
	     .hash = bytes_conceal_hash(copy->hash),
	     .duration = clock_now() - start - copy->copying_time, .copy_time = copy->copying_time);
}

static bool copy_check(struct copying *copy, struct offtrace_queue *queue,
		       struct offtrace_error *error)
{
	uint64_t start = clock_now();
	/* A routine's copy through the host has one event for its two halves. */
	bool is_announced = intent.has_transfer && intent.transfer.direction == copy->direction;

	copy->event = is_announced ? intent.transfer
				   : (struct event_transfer){.cause = CAUSE_api,
							     .host = (uintptr_t)copy->bytes};
	intent.has_transfer = false;
	copy->offsets = range_at(0, range_size(copy->device));
	checks_begin();
	copy_prepare(copy);

	bool is_done = copy_run(copy, queue, error);

	if (is_done && is_announced && copy->event.cause != CAUSE_pointer)
		copy_emit_hash(copy, start);
	layers_lock();
	if (is_done)
		copy_record(copy);
	if (is_exact)
		exact_after_copy(&copy->exact);
	layers_unlock();
	checks_end();
	free(copy->hashes);
	return is_done;
}

bool checked_copy_to_device(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
			    const void *from, size_t size, struct offtrace_error *error)
{
	struct copying copy = {.layer = layer_of(device),
			       .direction = DIRECTION_to_device,
			       .to = to,
			       .from = from,
			       .device = range_at((uintptr_t)to, size),
			       .bytes = from};

	return copy_check(&copy, queue, error);
}

bool checked_copy_from_device(struct offtrace_device *device, struct offtrace_queue *queue,
			      void *to, const void *from, size_t size, struct offtrace_error *error)
{
	struct copying copy = {.layer = layer_of(device),
			       .direction = DIRECTION_from_device,
			       .to = to,
			       .from = from,
			       .device = range_at((uintptr_t)from, size),
			       .bytes = to};

	return copy_check(&copy, queue, error);
}

static void layer_note_routine(const struct layer *layer, const void *address, size_t size,
			       bool is_written)
{
	struct range addresses = range_at((uintptr_t)address, size);
	struct mirror *mirror = mirror_on_device(layer, addresses);

	if (mirror)
		mirror_note_routine(mirror, addresses, is_written);
}

bool checked_copy_between(struct offtrace_device *device, struct offtrace_queue *queue,
			  struct offtrace_device *to_device, void *to, const void *from,
			  size_t size, struct offtrace_error *error)
{
	struct layer *layer = layer_of(device);
	struct layer *to_layer = layer_of(to_device);
	uint64_t issued = clock_now();

	intent.has_transfer = false;
	layers_lock();
	layer_note_routine(layer, from, size, false);
	layer_note_routine(to_layer, to, size, true);
	layers_unlock();
	checks_depth++;

	bool is_done = layer->inner_ops->copy_between(layer->inner, queue, to_layer->inner, to,
						      from, size, error) &&
		       queue_finish(layer, queue, issued, error);

	checks_depth--;
	layers_lock();
	updates_after_routine(to_layer, range_at((uintptr_t)to, size));
	layers_unlock();
	return is_done;
}
