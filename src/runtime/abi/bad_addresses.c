#include "src/runtime/abi/bad_addresses.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/runtime/abi/routine.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/observers/data_checks.h"
#include "src/util/clock.h"

/* Mappings have no index by device address. Searches take this long, then this share of the time.
 */
#define FREE_SEARCH_NANOSECONDS 20000000
#define SEARCH_SHARE 100

static size_t multiply_add(size_t a, size_t b, size_t c)
{
	size_t result;

	return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
		       ? SIZE_MAX
		       : result;
}

void address_range_span(struct address_range *range, const struct rectangle *rectangle)
{
	size_t first = 0;
	size_t beyond_first = 0;

	range->size = 0;
	for (int i = 0; i < rectangle->rank; i++) {
		if (!rectangle->volume[i])
			return;
		first = first * rectangle->dimensions[i] + rectangle->offsets[i];
		beyond_first = multiply_add(beyond_first, rectangle->dimensions[i],
					    rectangle->volume[i] - 1);
	}
	range->offset = first * rectangle->element_size;
	range->size = multiply_add(beyond_first, rectangle->element_size, rectangle->element_size);
}

static int32_t number_of(const struct device *device)
{
	return device ? device->number : HOST_NUMBER;
}

static struct event_bad_address describe_block(const struct block_record *block)
{
	return (struct event_bad_address){.block = block->begin,
					  .block_size = block->size,
					  .owner = number_of(block->device),
					  .allocated_at = block->allocated_at,
					  .freed_at = block->freed_at};
}

struct search {
	const struct device *device;
	uintptr_t address;
	struct event_bad_address found;
};

/* An associated range is part of a larger block, and a global may be bound to the host's own. */
static void search_mapping(const struct mapping *mapping, void *context)
{
	struct search *search = context;
	const size_t size = mapping->end - mapping->begin;
	const bool is_own = mapping->device == search->device;

	if (search->address - mapping->device_begin >= size ||
	    mapping->kind == MAPPING_associated || mapping->device_begin == mapping->begin)
		return;
	if (is_own || (!search->found.block && mapping->kind != MAPPING_global &&
		       mapping->device->info->provides & OFFTRACE_REQUIRES_UNIFIED_ADDRESS))
		search->found = (struct event_bad_address){.block = mapping->device_begin,
							   .block_size = size,
							   .owner = mapping->device->number,
							   .allocated_at = mapping->site,
							   .is_mapping = true,
							   .variable = mapping->variable,
							   .global = mapping->entry};
}

/* Its `block` is 0 if no mapping has this device address. */
static struct event_bad_address describe_mapping(const struct device *device, uintptr_t address)
{
	struct search search = {device, address, {.block = 0}};

	mappings_visit(search_mapping, &search);
	return search.found;
}

static struct event_bad_address describe_mapping_if_time(const struct device *device,
							 uintptr_t address)
{
	static _Atomic uint64_t paid_until;
	const uint64_t start = clock_now();
	const uint64_t until = load_relaxed(&paid_until);

	if (until > start + (uint64_t)FREE_SEARCH_NANOSECONDS * SEARCH_SHARE)
		return (struct event_bad_address){0};

	const struct event_bad_address found = describe_mapping(device, address);

	store_relaxed(&paid_until,
		      (until > start ? until : start) + (clock_now() - start) * SEARCH_SHARE);
	return found;
}

static bool is_unmapped(uintptr_t address)
{
	const int program_errno = errno;
	unsigned char resident;
	const bool is_hole = mincore((void *)(address & -(uintptr_t)getpagesize()), 1, &resident) &&
			     errno == ENOMEM;

	errno = program_errno;
	return is_hole;
}

static bool can_access(const struct device *device, uintptr_t address, size_t size)
{
	return device->plugin->is_accessible &&
	       device->plugin->is_accessible(device->plugin_handle, (const void *)address, size);
}

bool address_is_still_free(const struct block_record *block, uintptr_t address)
{
	const struct device *device = block->device;

	if (block->is_held)
		return true;
	if (!device || device->plugin->is_host || block->kind != MEMORY_device)
		return is_unmapped(address);
	return device->plugin->is_accessible && !can_access(device, address, 1);
}

/* A block that has gone back to a GPU's driver says nothing about the host's addresses. */
static bool is_use_after_free(const struct block_record *block, const struct device *device,
			      uintptr_t address)
{
	return block->is_freed && (block->is_held || block->device == device) &&
	       address_is_still_free(block, address);
}

/* Every device can use pinned and managed memory. */
static bool is_foreign(const struct block_record *block, const struct device *device)
{
	return block->device != device && !requires_unified_memory() &&
	       block->kind == MEMORY_device;
}

static bool find_live(const struct device *device, uintptr_t address, struct block_record *block)
{
	return block_records_find(device, address, block) && !block->is_freed;
}

/* The block that an offset has left, or whose end the range begins at. */
static bool find_left_block(const struct address_range *range, struct block_record *block)
{
	const struct device *device = range->device;

	if (range->offset && find_live(device, range->pointer, block))
		return block->device == device;
	/* Only the host device is known to leave a gap after each block. */
	return device && device->plugin->is_host && !requires_unified_memory() &&
	       find_live(device, range->pointer - 1, block) && block->device == device;
}

static bool judge_bounds(const struct address_range *range, struct event_bad_address *fault)
{
	const uint64_t offset = range->pointer + range->offset - fault->block;

	fault->fault = ADDRESS_overrun;
	return offset > fault->block_size || range->size > fault->block_size - offset;
}

/*
 * The first byte decides which block is meant. The pointer alone may lie anywhere, as that of
 * use_device_ptr does for a section that does not begin at 0.
 */
static bool judge(const struct address_range *range, struct event_bad_address *fault)
{
	const uintptr_t first = range->pointer + range->offset;
	struct block_record block;
	struct block_record left;
	const bool is_known = block_records_find(range->device, first, &block);

	if (is_known && !block.is_freed) {
		*fault = describe_block(&block);
		fault->fault = ADDRESS_other_device;
		return is_foreign(&block, range->device) || judge_bounds(range, fault);
	}

	const bool has_left = find_left_block(range, &left);

	if (!has_left && is_known && is_use_after_free(&block, range->device, first)) {
		*fault = describe_block(&block);
		fault->fault = ADDRESS_freed;
		return true;
	}
	if (!has_left && data_checks_find_freed(first, fault))
		return true;
	*fault = (has_left ? describe_mapping : describe_mapping_if_time)(range->device, first);
	if (fault->block && fault->owner == number_of(range->device))
		return judge_bounds(range, fault);
	if (has_left) {
		*fault = describe_block(&left);
		return judge_bounds(range, fault);
	}
	fault->fault = ADDRESS_other_device;
	return fault->block && !requires_unified_memory();
}

bool address_range_is_bad(const struct address_range *range, struct event_bad_address *fault)
{
	if (!range->size || !judge(range, fault))
		return false;
	fault->use = range->use;
	fault->device = number_of(range->device);
	fault->offset = range->pointer + range->offset - fault->block;
	fault->size = range->size;
	return true;
}

struct event_bad_address bad_address_of_free(const struct construct *routine, uintptr_t address,
					     const struct block_record *block)
{
	struct event_bad_address fault = describe_mapping(routine->device, address);

	/* An ended mapping's address is no more the program's to free than a live one's. */
	if (!fault.block && !block)
		data_checks_find_freed(address, &fault);
	fault.fault = ADDRESS_no_block;
	if (!fault.block && block && (!block->is_freed || block->begin == address)) {
		fault = describe_block(block);
		fault.fault = block->begin != address ? ADDRESS_no_block
			      : block->is_freed	      ? ADDRESS_freed
						      : ADDRESS_other_device;
	}
	fault.use = USE_free;
	fault.device = number_of(routine->device);
	fault.offset = address - fault.block;
	return fault;
}

static void add_owner(struct text *text, int32_t number)
{
	if (number == HOST_NUMBER)
		text_add(text, "the host");
	else
		text_add(text, "device %d", number);
}

static void add_block(struct text *text, const struct event_bad_address *fault)
{
	const struct entry *global = registry_entry_by_id(fault->global);

	text_add(text, "the %" PRIu64 " bytes ", fault->block_size);
	if (global)
		text_add(text, "of %s", global->name);
	else
		text_add(text, "%s at %s", fault->is_mapping ? "mapped" : "allocated",
			 site_by_id(fault->allocated_at)->where);
}

static void explain(struct text *text, const struct event_bad_address *fault)
{
	text_add(text, "0x%" PRIx64 " ", fault->block + fault->offset);
	if (!fault->block) {
		text_add(text, "did not come from omp_target_alloc");
		return;
	}
	if (fault->fault == ADDRESS_overrun)
		text_add(text, "starts %" PRIu64 " bytes that do not fit at offset %" PRId64 " of ",
			 fault->size, (int64_t)fault->offset);
	else
		text_add(text, "is at offset %" PRIu64 " of ", fault->offset);
	add_block(text, fault);
	if (fault->fault == ADDRESS_freed) {
		text_add(text, ", which were %s at %s", fault->is_mapping ? "unmapped" : "freed",
			 site_by_id(fault->freed_at)->where);
	} else if (fault->fault == ADDRESS_other_device) {
		text_add(text, ", which are on ");
		add_owner(text, fault->owner);
		text_add(text, " and not on ");
		add_owner(text, fault->device);
	} else if (fault->fault == ADDRESS_no_block) {
		text_add(text, ", and did not come from omp_target_alloc");
	}
}

static void announce(struct construct *construct, struct event_bad_address fault)
{
	if (!LISTENING(bad_address))
		return;
	fault.header.type = EVENT_bad_address;
	fault.construct = construct->kind;
	fault.site = construct_site(construct)->id;
	emit(&fault.header);
}

void bad_address_refuse(struct construct *routine, struct event_bad_address fault)
{
	struct text reason = TEXT_ON_STACK(768);

	announce(routine, fault);
	explain(&reason, &fault);
	routine_refuse(routine, "%s", reason.bytes);
}

/* By is_device_ptr or by value, or as a pointer that no mapping will translate. */
static bool is_passed_as_it_is(const struct item *item)
{
	return item->type & MAP_PARAM && (item->type & MAP_LITERAL || !item->size);
}

/* One kernel for all devices may get the blocks of each, and use only its own. */
static bool passes_own_twin(const struct construct *region, const struct block_record *foreign)
{
	struct block_record block;

	for (size_t i = 0; i < region->item_count; i++) {
		if (is_passed_as_it_is(&region->items[i]) &&
		    find_live(region->device, region->items[i].base, &block) &&
		    block.device == region->device && block.allocated_at == foreign->allocated_at)
			return true;
	}
	return false;
}

/* A clause that names the start of a block says that it is this device's. A GPU may reach it. */
static bool is_surely_foreign(const struct construct *region, const struct item *item,
			      const struct block_record *block)
{
	return (item->type & (MAP_LITERAL | MAP_IMPLICIT)) == MAP_LITERAL &&
	       item->base == block->begin && !passes_own_twin(region, block) &&
	       (region->device->plugin->is_host || !can_access(region->device, item->base, 1));
}

static void check_argument(struct construct *region, const struct item *item)
{
	struct block_record block;

	if (!block_records_find(region->device, item->base, &block) ||
	    !(block.is_freed ? is_use_after_free(&block, region->device, item->base)
			     : is_foreign(&block, region->device)))
		return;

	struct event_bad_address fault = describe_block(&block);

	fault.fault = block.is_freed ? ADDRESS_freed : ADDRESS_other_device;
	fault.use = USE_argument;
	fault.device = region->device->number;
	fault.argument = site_of_variable(item->name)->id;
	fault.unsure = block.is_freed || !is_surely_foreign(region, item, &block);
	fault.offset = item->base - block.begin;
	announce(region, fault);
}

void bad_addresses_in_arguments(struct construct *region)
{
	for (size_t i = 0; i < region->item_count; i++) {
		if (is_passed_as_it_is(&region->items[i]))
			check_argument(region, &region->items[i]);
	}
}
