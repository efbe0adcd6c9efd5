#include "src/runtime/abi/allocations.h"

/* hsearch's record has the name of the registry's. */
#define entry hsearch_entry
#include <search.h>
#undef entry
#include <stdlib.h>

#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/mapping/block_cache.h"
#include "src/util/numbers.h"

/* The free routines are told no size, and libomp 14 frees every kind with omp_target_free. */
struct record {
	uintptr_t block;
	struct device *device;
	struct allocation allocation;
};

static struct lock lock;
static void *records;

static int compare(const void *left, const void *right)
{
	const struct record *a = left;
	const struct record *b = right;

	return COMPARE(a->device->number, b->device->number) ?: COMPARE(a->block, b->block);
}

static bool is_cached(const struct record *record)
{
	return record->allocation.kind == MEMORY_device && !record->device->plugin->is_host &&
	       record->allocation.size <= LARGEST_REUSED_AT_ONCE &&
	       record->allocation.size <= settings.cache_threshold;
}

/* The caller frees it. NULL if there is none. */
static struct record *take(struct device *device, uintptr_t block)
{
	const struct record key = {.block = block, .device = device};

	lock_acquire(&lock);

	struct record *const *node = tfind(&key, &records, compare);
	struct record *record = node ? *node : NULL;

	tdelete(&key, &records, compare);
	lock_release(&lock);
	return record;
}

#define RECORD_VALUES(record) \
	.device = (record)->device->number, .address = (record)->block, \
	.size = (record)->allocation.size, .kind = MEMORY_device, .purpose = PURPOSE_api

uintptr_t allocation_new(struct construct *routine, enum memory_kind kind, size_t size)
{
	struct record made = {0, routine->device, {kind, PURPOSE_api, size}};

	made.block = is_cached(&made) ? block_cache_take(routine, size, PURPOSE_mapping)
				      : device_allocate(routine, made.allocation);
	if (!made.block)
		return 0;
	if (is_cached(&made))
		EMIT(memory_allocate, RECORD_VALUES(&made));

	struct record *record = must_allocate(1, sizeof(*record));

	*record = made;
	/* The program may have freed an earlier block at this address through CUDA. */
	free(take(made.device, made.block));
	lock_acquire(&lock);
	tsearch(record, &records, compare);
	lock_release(&lock);
	return made.block;
}

void allocation_free(struct construct *routine, uintptr_t block, enum memory_kind kind)
{
	struct record *record = take(routine->device, block);

	if (!record) {
		device_free(routine, block, (struct allocation){kind, PURPOSE_api, 0});
	} else if (is_cached(record)) {
		EMIT(memory_free, RECORD_VALUES(record));
		block_cache_give(routine, block, record->allocation.size, PURPOSE_mapping);
	} else {
		device_free(routine, block, record->allocation);
	}
	free(record);
}

void allocations_at_fork(enum fork_stage stage)
{
	lock_at_fork(&lock, stage);
}
