#include "src/runtime/shadow/real_copies.h"

#include "src/runtime/base/read_only.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/mapping_table.h"
#include "src/runtime/shadow/closed_globals.h"
#include "src/runtime/shadow/deviations.h"
#include "src/runtime/shadow/following.h"

static struct span span_of(const struct transfer *copy, enum direction direction,
			   enum deviation_kind kind, const struct item *item)
{
	struct span span = deviation_about(kind, item, copy->mapping);

	span.begin = copy->host;
	span.end = copy->host + copy->size;
	span.direction = direction;
	/* How often a descriptor is copied is the compiler's business. */
	span.is_optional = copy->mapping->is_excused || (item->type & MAP_DESCRIPTOR);
	return span;
}

static struct span as_pointer_write(struct span span, uintptr_t device_address)
{
	span.begin = device_address;
	span.end = device_address + sizeof(void *);
	span.direction = POINTER_WRITE;
	return span;
}

static void expect_write(struct observed_call *call, const struct mapping *mapping,
			 uintptr_t pointer, enum deviation_kind kind, const struct item *item)
{
	if (!mapping->is_excused && mapping_is_placed(mapping))
		spans_add(&call->ledger.expected,
			  as_pointer_write(deviation_about(kind, item, mapping),
					   mapping_translate(mapping, pointer)));
}

void real_copies_expect(struct construct *construct, const struct transfer *copy,
			enum direction direction)
{
	struct observed_call *call = call_of(construct);

	if (!call->is_heard)
		return;
	lock_acquire(&copy->mapping->lock);
	spans_add(&call->ledger.expected,
		  span_of(copy, direction, DEVIATION_not_copied, construct->item));
	lock_release(&copy->mapping->lock);
}

/* The standard attaches only where the pointer or its pointee is new. */
void real_copies_expect_pointer(struct construct *construct, const struct transfer *copy,
				uint64_t value)
{
	struct mapping *pointee = item_lock_mapping(construct->item);
	const bool is_new = !pointee || pointee->creator == construct->token;
	const bool is_excused = pointee && pointee->is_excused;

	if (pointee)
		lock_release(&pointee->lock);
	if (!value || is_excused || !call_of(construct)->is_heard)
		return;
	if (!copy->mapping) {
		spans_add(&call_of(construct)->ledger.expected,
			  as_pointer_write(
				  deviation_about(DEVIATION_not_attached, construct->item, NULL),
				  copy->device));
		return;
	}
	lock_acquire(&copy->mapping->lock);
	if (is_new || copy->mapping->creator == construct->token)
		expect_write(call_of(construct), copy->mapping, copy->host, DEVIATION_not_attached,
			     construct->item);
	lock_release(&copy->mapping->lock);
}

/* The mapping whose two sides the copy joins, locked; or NULL. A global's first copy places it. */
static struct mapping *find_mapping(const struct construct *construct, const struct transfer *copy)
{
	struct mapping *mapping = table_find(construct->thread, construct->device, copy->host, 1);

	if (!mapping)
		return NULL;
	if (!mapping_is_placed(mapping) && mapping->kind == MAPPING_global)
		mapping->device_begin = copy->device - (copy->host - mapping->begin);
	if (!mapping_is_placed(mapping) || mapping_translate(mapping, copy->host) == copy->device)
		return mapping;
	lock_release(&mapping->lock);
	return NULL;
}

/* A strided section's first byte is not yet worked out, so its array stands for it. */
static bool asks_for(const struct item *item, const struct transfer *copy, uint32_t motion)
{
	const struct mapping *mapping = copy->mapping;

	if (!(item->type & motion) || (item->type & (MAP_LITERAL | MAP_EXPANDED)))
		return false;
	if (item->type & MAP_STRIDED)
		return mapping && item->base >= mapping->base && item->base < mapping->end;
	return copy->host - item->begin < item->size;
}

/* Runtimes go through the items in order, and leave them in reverse. Failing all, the latest. */
static struct item *find_item(struct observed_call *call, const struct transfer *copy,
			      uint32_t motion)
{
	const struct construct *construct = &call->construct;
	const size_t count = construct->item_count,
		     step = call->stage == STAGE_EXIT ? count - 1 : 1;

	for (size_t tried = 0, i = call->cursor; tried < count; tried++, i = (i + step) % count) {
		if (asks_for(&construct->items[i], copy, motion)) {
			call->cursor = i;
			return &construct->items[i];
		}
	}
	return NULL;
}

static bool is_private(const struct observed_call *call, uintptr_t address)
{
	for (size_t i = 0; i < call->privates.count; i++) {
		if (address >= call->privates.list[i].begin && address < call->privates.list[i].end)
			return true;
	}
	return false;
}

static enum transfer_cause cause_of(const struct observed_call *call, const struct item *item,
				    const struct mapping *mapping)
{
	const bool is_first_or_last = call->stage == STAGE_ENTER
					      ? mapping->creator == call->construct.token
					      : mapping->count + mapping->hold == 1;

	if (call->stage == STAGE_UPDATE)
		return cause_of_item(item, CAUSE_update);
	return cause_of_item(item, !is_first_or_last && (item->type & MAP_ALWAYS) ? CAUSE_always
										  : CAUSE_map);
}

/*
 * A copy over an attached pointer has to be followed by a write of that. With the mapping locked.
 */
static void expect_repairs(struct observed_call *call, const struct transfer *copy,
			   const struct item *item)
{
	size_t count;
	const struct attachment *pointers =
		attachments_within(copy->mapping->attachments, copy->host, copy->size, &count);

	for (size_t i = 0; i < count; i++) {
		if (pointers[i].device_value)
			expect_write(call, copy->mapping, pointers[i].pointer,
				     DEVIATION_pointer_overwritten, item);
	}
}

/* What a new mapping holds beyond its `to` is undefined, so more may be copied into it. */
static void enter_in_ledger(struct observed_call *call, const struct transfer *copy,
			    enum direction direction, const struct item *item)
{
	struct span span = span_of(copy, direction, DEVIATION_extra_copy, item);

	span.is_optional |=
		call->stage == STAGE_ENTER && copy->mapping->creator == call->construct.token;
	spans_add(&call->ledger.real, span);
	if (direction == DIRECTION_to_device)
		expect_repairs(call, copy, item);
}

static void announce(const struct transfer *copy, enum direction direction, uint64_t mapping,
		     const struct item *item)
{
	EMIT(transfer, .direction = direction, .size = copy->size, .cause = copy->cause,
	     .mapping = mapping, .variable = item ? site_of_variable(item->name)->id : 0,
	     .host = copy->host, .device_address = copy->device);
}

/* The runtime sends pointers, and small private variables together, from buffers of its own. */
static void take_unmapped(struct observed_call *call, struct transfer copy,
			  enum direction direction)
{
	const bool is_for_private = is_private(call, copy.device);
	struct item *item = is_for_private ? find_item(call, &copy, MAP_FIRSTPRIVATE) : NULL;

	if (item && item->begin == copy.host && !item->device_begin)
		item->device_begin = copy.device;
	else if (direction == DIRECTION_to_device)
		spans_add(&call->ledger.real, (struct span){.begin = copy.device,
							    .end = copy.device + copy.size,
							    .direction = POINTER_WRITE,
							    .is_optional = true});
	copy.cause = is_for_private			? CAUSE_firstprivate
		     : direction == DIRECTION_to_device ? CAUSE_pointer
							: CAUSE_map;
	announce(&copy, direction, 0, item);
}

/* The copy will crash, so this cannot wait for the end of the stage. */
static void check_constant(struct observed_call *call, const struct transfer *copy,
			   const struct item *item, uint64_t mapping)
{
	const struct span deviation = {.deviation = DEVIATION_constant_written,
				       .direction = DIRECTION_from_device,
				       .mapping = mapping,
				       .item = item};

	if (memory_is_read_only(copy->host))
		deviations_record(call, &deviation, copy->size);
}

void real_copies_take(struct observed_call *call, struct transfer copy, enum direction direction)
{
	const struct construct *construct = &call->construct;

	copy.mapping = construct->item_count && !is_private(call, copy.device)
			       ? find_mapping(construct, &copy)
			       : NULL;
	if (!copy.mapping) {
		take_unmapped(call, copy, direction);
		return;
	}

	const uint64_t mapping = copy.mapping->id;
	const struct item *asking =
		find_item(call, &copy, direction == DIRECTION_to_device ? MAP_TO : MAP_FROM);
	const struct item *item = asking ?: find_item(call, &copy, ~0U) ?: &construct->items[call->cursor];

	copy.cause = cause_of(call, item, copy.mapping);
	if (copy.mapping->kind == MAPPING_global &&
	    closed_global_is_kept(construct->device_number, copy.host))
		deviations_suspect(call, DEVIATION_closed_library, item, copy.mapping);
	enter_in_ledger(call, &copy, direction, item);
	lock_release(&copy.mapping->lock);
	if (!asking && direction == DIRECTION_from_device)
		check_constant(call, &copy, item, mapping);
	announce(&copy, direction, mapping, item);
}
