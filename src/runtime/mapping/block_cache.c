#include "src/runtime/mapping/block_cache.h"

#include "src/runtime/base/runtime_settings.h"
#include "src/util/clock.h"

/* Sizes are rounded up to one of four steps between powers of two. */
#define SMALLEST_BITS 6
#define STEP_BITS 2
#define CLASS_COUNT (((40 - SMALLEST_BITS) << STEP_BITS) + 1)

#define STRIPE_COUNT 8
/* A stripe keeps at most this many times the threshold. */
#define STRIPE_BUDGET 32

struct bin {
	uint32_t count;
	uint32_t capacity;
	uintptr_t *blocks;
};

/* Threads use different stripes, so that they do not queue. */
struct stripe {
	struct lock lock;
	size_t bytes;
	struct bin bins[CLASS_COUNT];
} __attribute__((aligned(CACHE_LINE)));

static struct stripe stripes[MAX_DEVICES][STRIPE_COUNT];

_Static_assert((int)MEMORY_shared == (int)OFFTRACE_MEMORY_SHARED, "the two enums are one");

static inline size_t class_of(size_t size)
{
	if (size <= 1 << SMALLEST_BITS)
		return 0;

	const size_t bits = 63 - (size_t)__builtin_clzll(size - 1);
	const size_t step = ((size - 1) >> (bits - STEP_BITS)) - (1 << STEP_BITS);

	return ((bits - SMALLEST_BITS) << STEP_BITS) + step + 1;
}

static inline size_t size_of(size_t size_class)
{
	const size_t step = size_class & ((1 << STEP_BITS) - 1);

	return ((1 << STEP_BITS) + step) << ((size_class >> STEP_BITS) + SMALLEST_BITS - STEP_BITS);
}

uintptr_t device_allocate(struct construct *construct, struct allocation request)
{
	const struct device *device = construct->device;
	struct offtrace_error error;
	void *block;

	do {
		const uint64_t start = LISTENING(memory_allocate) ? clock_now() : 0;

		if (device->ops->allocate(device->handle, (enum offtrace_memory_kind)request.kind,
					  request.size, &block, error_clear(&error))) {
			EMIT(memory_allocate, .device = device->number, .address = (uintptr_t)block,
			     .size = request.size, .kind = request.kind, .purpose = request.purpose,
			     .duration = start ? clock_now() - start : 0);
			return (uintptr_t)block;
		}
	} while (error.out_of_memory && block_cache_empty(construct));
	construct_fail(construct, "allocate memory", &error);
	return 0;
}

void device_free(struct construct *construct, uintptr_t block, struct allocation request)
{
	const struct device *device = construct->device;
	const uint64_t start = LISTENING(memory_free) ? clock_now() : 0;
	struct offtrace_error error;

	/* A driver that has shut down has freed it already. */
	if (device->ops->release(device->handle, (enum offtrace_memory_kind)request.kind,
				 (void *)block, error_clear(&error)) ||
	    error.shut_down)
		EMIT(memory_free, .device = device->number, .address = block, .size = request.size,
		     .kind = request.kind, .purpose = request.purpose,
		     .duration = start ? clock_now() - start : 0);
	else
		construct_fail(construct, "free memory", &error);
}

static inline struct stripe *own_stripe(const struct construct *construct)
{
	return &stripes[construct->device->number][construct->thread->index % STRIPE_COUNT];
}

static inline uintptr_t take(struct stripe *stripe, size_t size_class)
{
	struct bin *bin = &stripe->bins[size_class];
	uintptr_t block = 0;

	lock_acquire(&stripe->lock);
	if (bin->count) {
		block = bin->blocks[--bin->count];
		stripe->bytes -= size_of(size_class);
	}
	lock_release(&stripe->lock);
	return block;
}

static inline bool keep(struct stripe *stripe, size_t size_class, uintptr_t block)
{
	struct bin *bin = &stripe->bins[size_class];

	lock_acquire(&stripe->lock);

	const bool has_room = stripe->bytes < STRIPE_BUDGET * settings.cache_threshold;

	if (has_room) {
		if (unlikely(bin->count == bin->capacity)) {
			bin->capacity = 2 * bin->capacity + 8;
			bin->blocks = must_resize(bin->blocks, bin->capacity, sizeof(*bin->blocks));
		}
		bin->blocks[bin->count++] = block;
		stripe->bytes += size_of(size_class);
	}
	lock_release(&stripe->lock);
	return has_room;
}

uintptr_t block_cache_take(struct construct *construct, size_t size, enum memory_purpose purpose)
{
	if (size <= settings.cache_threshold) {
		const size_t size_class = class_of(size);
		const uintptr_t block = take(own_stripe(construct), size_class);

		if (likely(block))
			return block;
		size = size_of(size_class);
	}
	return device_allocate(construct, (struct allocation){MEMORY_device, purpose, size});
}

void block_cache_give(struct construct *construct, uintptr_t block, size_t size,
		      enum memory_purpose purpose)
{
	if (unlikely(!block || shadow))
		return;
	if (size <= settings.cache_threshold) {
		const size_t size_class = class_of(size);

		if (likely(keep(own_stripe(construct), size_class, block)))
			return;
		size = size_of(size_class);
	}
	device_free(construct, block, (struct allocation){MEMORY_device, purpose, size});
}

/* One wait serves all of a construct's blocks, since it unmaps them before it gives any back. */
static bool synchronise(struct construct *construct)
{
	const struct device *device = construct->device;
	struct offtrace_error error;

	if (!construct->is_synchronised && device->plugin->synchronise) {
		EMIT(wait_begin, .kind = WAIT_queue);
		construct->is_synchronised =
			device->plugin->synchronise(device->plugin_handle, error_clear(&error));
		EMIT(wait_end, .kind = WAIT_queue);
	}
	return construct->is_synchronised;
}

void block_cache_give_exposed(struct construct *construct, uintptr_t block, size_t size)
{
	const bool needs_wait = size > LARGEST_REUSED_AT_ONCE && size <= settings.cache_threshold;

	/* If the wait failed for a lasting reason, the release meets that too and reports it. */
	if (needs_wait && !synchronise(construct))
		device_free(construct, block,
			    (struct allocation){MEMORY_device, PURPOSE_mapping,
						size_of(class_of(size))});
	else
		block_cache_give(construct, block, size, PURPOSE_mapping);
}

static bool empty_stripe(struct construct *construct, struct stripe *stripe)
{
	bool had_any = false;
	uintptr_t block;

	for (size_t size_class = 0; size_class < CLASS_COUNT; size_class++) {
		while ((block = take(stripe, size_class))) {
			device_free(construct, block,
				    (struct allocation){MEMORY_device, PURPOSE_mapping,
							size_of(size_class)});
			had_any = true;
		}
	}
	return had_any;
}

bool block_cache_empty(struct construct *construct)
{
	bool had_any = false;

	for (size_t i = 0; i < STRIPE_COUNT; i++)
		had_any |= empty_stripe(construct, &stripes[construct->device->number][i]);
	return had_any;
}

void block_caches_at_fork(enum fork_stage stage)
{
	for (int32_t number = 0; device_by_number(number); number++) {
		for (size_t i = 0; i < STRIPE_COUNT; i++)
			lock_at_fork(&stripes[number][i].lock, stage);
	}
}
