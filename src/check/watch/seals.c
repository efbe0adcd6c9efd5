#include "src/check/watch/seals.h"

#include <execinfo.h>

#include "src/check/base/sampling.h"
#include "src/check/memory/intent.h"
#include "src/check/memory/mirror.h"
#include "src/check/traps/hazards.h"
#include "src/check/traps/instruction.h"
#include "src/check/watch/host_reads.h"
#include "src/check/watch/touches.h"

#define TOUCH_LIMIT 32
#define DEVICE_LIMIT 64
/* A routine that copies may do so between any two devices. */
#define EVERY_DEVICE DEVICE_LIMIT
#define NO_DEVICE (-1)

/* Against the handler. The list changes only under the layers' lock too. */
static struct lock lock;
static LIST_HEAD(, block) sealed;
static atomic_size_t live_count, closed_live_count;
static struct touch touches[TOUCH_LIMIT];
static atomic_size_t touch_count;

static atomic_uint running[DEVICE_LIMIT + 1]; /* Outermost constructs. */
static THREAD_LOCAL int own_device = NO_DEVICE;
static atomic_bool has_ended;

static void seals_lock(void)
{
	checks_depth++;
	lock_acquire(&lock);
}

static void seals_unlock(void)
{
	lock_release(&lock);
	checks_depth--;
}

static void seal_set(struct block *block, bool is_closed)
{
	if (block->seal.is_closed == is_closed ||
	    !(is_closed ? trap_close : trap_open)(block->whole))
		return;
	block->seal.is_closed = is_closed;
	if (!block->is_freed)
		closed_live_count += is_closed ? 1 : -1;
}

static void (*start_traps)(void);

void seals_set_trap_starter(void (*start)(void))
{
	start_traps = start;
}

void seals_add(struct block *block)
{
	if (!block->guard || block->seal.is_listed)
		return;
	start_traps();
	seals_lock();
	block->seal = (struct seal){.is_listed = true};
	LIST_INSERT_HEAD(&sealed, block, seal.link);
	if (block->is_freed)
		seal_set(block, true);
	else
		live_count++;
	seals_unlock();
}

void seals_remove(struct block *block)
{
	if (!block->seal.is_listed)
		return;
	seals_lock();
	seal_set(block, false);
	LIST_REMOVE(block, seal.link);
	block->seal.is_listed = false;
	live_count -= !block->is_freed;
	seals_unlock();
}

static struct block *sealed_at(uintptr_t address)
{
	struct block *block;

	LIST_FOREACH(block, &sealed, seal.link)
		if (range_holds(block->whole, address))
			return block;
	return NULL;
}

/* A kernel's worker threads are in no construct, so theirs is known only if one device is busy. */
static const struct layer *running_layer(const struct block *block)
{
	const struct layer *found = NULL;

	if (own_device != NO_DEVICE)
		return layer_by_number(own_device) ?: block->layer;
	for (const struct layer *layer = layers_first(); layer; layer = layer->next) {
		if (!running[layer->number])
			continue;
		if (found)
			return block->layer;
		found = layer;
	}
	return found ?: block->layer;
}

/* For a function of the C library, its caller counts. */
static void touch_find_code(struct touch *touch, const char *instruction)
{
	void *frames[FRAME_LIMIT];
	int index = 0;

	/* A site is the address after a call, so one byte into the instruction will do. */
	touch->code = instruction + 1;
	touch->is_by_libc = range_holds(libc_code, (uintptr_t)instruction);
	if (!touch->is_by_libc)
		return;

	const int count = backtrace(frames, FRAME_LIMIT);

	while (index < count && frames[index] != instruction)
		index++;
	while (index < count && range_holds(libc_code, (uintptr_t)frames[index]))
		index++;
	if (index < count)
		touch->code = frames[index];
}

/* Opens the block, and with a `touch` keeps it open until that has been judged. */
static bool seal_break(uintptr_t address, struct touch *touch)
{
	seals_lock();

	struct block *block = sealed_at(address);
	const bool was_closed = block && block->seal.is_closed;

	if (was_closed)
		seal_set(block, false);
	if (was_closed && touch && touch_count < TOUCH_LIMIT) {
		const struct layer *layer = running_layer(block);

		touch->event = block_describe(block, address);
		touch->event.device = layer->number;
		touch->launch =
			own_device == layer->number ? intent.launch_site : layer->latest_launch;
		block->seal.is_broken = true;
		touches[touch_count++] = *touch;
	}

	const bool is_opened = was_closed && !block->seal.is_closed;

	seals_unlock();
	return is_opened;
}

static bool is_closed_at(uintptr_t address)
{
	seals_lock();

	const struct block *block = sealed_at(address);
	const bool is_closed = block && block->seal.is_closed;

	seals_unlock();
	return is_closed;
}

bool seals_answer(uintptr_t address, const struct fault *fault)
{
	struct touch touch;

	if (!is_closed_at(address))
		return false;
	if (checks_depth)
		return seal_break(address, NULL);
	touch_find_code(&touch, trap_describe(fault).code);
	return seal_break(address, &touch);
}

void seals_on_transfer(uintptr_t address, const void *caller)
{
	if (closed_live_count && !checks_depth)
		seal_break(address, &(struct touch){.code = caller, .is_by_libc = true});
}

static bool touch_take(struct touch *touch)
{
	seals_lock();

	const bool is_taken = touch_count;

	if (is_taken)
		*touch = touches[--touch_count];
	seals_unlock();
	return is_taken;
}

/* A block that a library has touched stays open, since that may go on to make system calls. */
static void touches_flush(void)
{
	struct touch touch;

	while (touch_count && touch_take(&touch)) {
		if (!touch_report(&touch))
			continue;
		seals_lock();

		struct block *block = sealed_at(touch.event.block);

		if (block)
			block->seal.is_broken = false;
		if (block && block->is_freed)
			seal_set(block, true);
		seals_unlock();
	}
}

static bool is_in_use(const struct block *block)
{
	return running[block->layer->number] || running[EVERY_DEVICE] || has_ended;
}

static void open_those_in_use(void)
{
	struct block *block;

	layers_lock();

	const uint64_t start = clock_now();

	seals_lock();
	LIST_FOREACH(block, &sealed, seal.link)
		if (!block->is_freed && is_in_use(block))
			seal_set(block, false);
	seals_unlock();
	sampling_charge(start);
	layers_unlock();
}

static bool may_close(void)
{
	const enum blind_spot hazard = hazard_of_sealing();

	if (runtime.has_unified_memory())
		return false;
	if (hazard != NO_HAZARD) {
		sampling_admit(hazard, 0, 0, 0);
		return false;
	}
	if (occasion_is_sampled(occasion_count(intent.launch_site.site, 0, OCCASION_SEALS)) ||
	    sampling_has_plenty())
		return true;
	sampling_admit(BLIND_repeats, 0, 0, 0);
	return false;
}

static void close_the_idle(void)
{
	struct block *block;

	layers_lock();

	const uint64_t start = clock_now();

	if (may_close()) {
		seals_lock();
		LIST_FOREACH(block, &sealed, seal.link)
			if (!block->seal.is_broken && (block->is_freed || !is_in_use(block)))
				seal_set(block, true);
		seals_unlock();
	}
	sampling_charge(start);
	layers_unlock();
}

static int device_used_by(const struct event_construct_begin *begin)
{
	if (begin->kind >= CONSTRUCT_omp_target_memcpy &&
	    begin->kind <= CONSTRUCT_omp_target_memset)
		return EVERY_DEVICE;
	return begin->kind <= CONSTRUCT_update && (uint32_t)begin->device < DEVICE_LIMIT
		       ? begin->device
		       : NO_DEVICE;
}

static void on_construct_begin(const struct event_construct_begin *begin)
{
	touches_flush();
	own_device = device_used_by(begin);
	if (own_device == NO_DEVICE)
		return;
	running[own_device]++;
	if (live_count)
		open_those_in_use();
}

static void on_construct_end(void)
{
	touches_flush();
	if (own_device != NO_DEVICE)
		running[own_device]--;
	own_device = NO_DEVICE;
	if (live_count > closed_live_count)
		close_the_idle();
}

static void on_api_block(const struct event_memory_allocate *memory)
{
	const struct layer *layer = layer_by_number(memory->device);

	layers_lock();

	struct block *block = layer ? block_at(layer, memory->address) : NULL;

	if (block) {
		block->identity.site = intent.launch_site.site;
		block->is_exposed = true;
		seals_add(block);
	}
	layers_unlock();
}

static void on_use_device_ptr(uint64_t mapping)
{
	layers_lock();

	const struct mirror *mirror = mirror_by_id(mapping);

	if (mirror && mirror->block)
		seals_add(mirror->block);
	layers_unlock();
}

void seals_expose(int32_t device, uintptr_t address)
{
	const struct layer *layer = layer_by_number(device);

	layers_lock();

	struct block *block = layer ? block_at(layer, address) : NULL;

	if (block) {
		block->is_exposed = true;
		seals_add(block);
	}
	layers_unlock();
}

void seals_observe(const struct event *event)
{
	const union any_event *any = (const union any_event *)event;

	if (event->type == EVENT_construct_begin && constructs_depth == 1) {
		on_construct_begin(&any->construct_begin);
	} else if (event->type == EVENT_construct_end && !constructs_depth) {
		on_construct_end();
	} else if (event->type == EVENT_memory_allocate &&
		   any->memory_allocate.purpose == PURPOSE_api) {
		on_api_block(&any->memory_allocate);
	} else if (event->type == EVENT_map_create && any->map_create.type & MAP_RETURN) {
		on_use_device_ptr(any->map_create.mapping);
	} else if (event->type == EVENT_map_enter && any->map_enter.type & MAP_RETURN) {
		on_use_device_ptr(any->map_enter.mapping);
	} else if (event->type == EVENT_library_register) {
		touches_add_program_code(
			(struct range){any->library_register.begin, any->library_register.end});
	} else if (event->type == EVENT_process_end) {
		touches_flush();
		has_ended = true;
		open_those_in_use();
	}
}

/* Only the forking thread lives on in a child. */
void seals_at_fork(enum fork_stage stage)
{
	lock_at_fork(&lock, stage);
	if (stage != FORK_CHILD)
		return;
	touch_count = 0;
	for (int device = 0; device <= EVERY_DEVICE; device++)
		running[device] = device == own_device;
}
