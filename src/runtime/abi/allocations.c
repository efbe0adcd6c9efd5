#include "src/runtime/abi/allocations.h"

#include <stdlib.h>

#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "src/runtime/mapping/block_cache.h"

static bool is_cached(const struct block_record *block)
{
	return block->device && block->kind == MEMORY_device && !block->device->plugin->is_host &&
	       block->size <= LARGEST_REUSED_AT_ONCE && block->size <= settings.cache_threshold;
}

/*
 * A late use of a held block is known for one, and harms nothing. A GPU's memory is too scarce for
 * more than its cached blocks, and --check-data holds the devices' blocks by itself.
 */
static bool can_be_held(const struct block_record *block)
{
	if (shadow || block->size >= HELD_BYTES_LIMIT)
		return false;
	return !block->device || is_cached(block) ||
	       (block->device->plugin->is_host && !settings.check_data);
}

static struct allocation allocation_of(const struct block_record *block)
{
	return (struct allocation){block->kind, PURPOSE_api, block->size};
}

#define BLOCK_VALUES(block) \
	.device = (block)->device->number, .address = (block)->begin, .size = (block)->size, \
	.kind = (block)->kind, .purpose = PURPOSE_api

static uintptr_t allocate(struct construct *routine, const struct block_record *request)
{
	if (!request->device)
		return (uintptr_t)malloc(request->size);
	return is_cached(request) ? block_cache_take(routine, request->size, PURPOSE_mapping)
				  : device_allocate(routine, allocation_of(request));
}

uintptr_t allocation_new(struct construct *routine, struct block_record request)
{
	request.device = routine->device;
	request.begin = allocate(routine, &request);
	if (!request.begin)
		return 0;
	if (is_cached(&request))
		EMIT(memory_allocate, BLOCK_VALUES(&request));
	request.allocated_at = construct_site(routine)->id;
	block_records_add(&request);
	return request.begin;
}

/* The block may be another device's than the routine's. */
static void release(struct construct *routine, const struct block_record *block)
{
	struct device *const own = routine->device;
	struct device *const device = block->device;
	struct offtrace_error error;

	if (shadow && !device)
		return;
	routine->device = device;
	if (!device)
		free((void *)block->begin);
	else if (is_cached(block))
		block_cache_give(routine, block->begin, block->size, PURPOSE_mapping);
	else if (!can_be_held(block))
		device_free(routine, block->begin, allocation_of(block));
	else if (!device->ops->release(device->handle, (enum offtrace_memory_kind)block->kind,
				       (void *)block->begin, error_clear(&error)))
		construct_fail(routine, "free memory", &error);
	routine->device = own;
}

static bool free_known(struct construct *routine, struct block_record *block)
{
	block->freed_at = construct_site(routine)->id;
	block->is_held = can_be_held(block);
	if (!block_records_free(block))
		return false;
	if (!block->is_held)
		release(routine, block);
	else if (block->device)
		EMIT(memory_free, BLOCK_VALUES(block));
	for (struct block_record oldest; block_records_take_excess(&oldest);)
		release(routine, &oldest);
	return true;
}

/* A GPU's driver also frees what the program got from it directly, and refuses anything else. */
static bool driver_frees(struct construct *routine, uintptr_t address, enum memory_kind kind)
{
	const struct device *device = routine->device;
	const struct block_record block = {address, 0, routine->device, .kind = kind};
	struct offtrace_error error;

	if (!device || device->plugin->is_host ||
	    !(device->ops->release(device->handle, (enum offtrace_memory_kind)kind, (void *)address,
				   error_clear(&error)) ||
	      error.shut_down))
		return false;
	EMIT(memory_free, BLOCK_VALUES(&block));
	return true;
}

static void free_unknown(struct construct *routine, uintptr_t address, enum memory_kind kind)
{
	struct block_record block;
	const bool is_known = block_records_find(routine->device, address, &block);
	const struct event_bad_address fault =
		bad_address_of_free(routine, address, is_known ? &block : NULL);
	const bool is_ours =
		fault.is_mapping ||
		(is_known && (!block.is_freed || address_is_still_free(&block, address)));

	/* The shadow does not see every way to allocate. */
	if (shadow && !fault.block)
		return;
	if (!is_ours && driver_frees(routine, address, kind))
		return;
	/* The program meant to free it, so its leak would be the same fault again. */
	if (is_known)
		block_records_excuse(&block);
	bad_address_refuse(routine, fault);
}

/* For omp_free, libomp names the default device, which may have changed since omp_alloc. */
void allocation_free(struct construct *routine, uintptr_t address, enum memory_kind kind)
{
	struct block_record block;

	if (!block_records_find(routine->device, address, &block) || block.begin != address ||
	    (block.device != routine->device && !block.is_from_extension) ||
	    !free_known(routine, &block))
		free_unknown(routine, address, kind);
}

void allocations_release_held(struct construct *routine)
{
	for (struct block_record block; block_records_take_held(&block);)
		release(routine, &block);
}
