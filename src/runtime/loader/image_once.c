/*
 * Each image is initialised once on each device, however many threads arrive.
 *
 * The first thread loads it and the others wait. But the host device loads with dlopen, and a
 * waiter may be a constructor that holds the loader's lock. So there the waiters call the loader
 * too, which orders them and runs the constructors once; the first thread through it finishes.
 */
#include "src/runtime/base/emit.h"
#include "src/runtime/base/thread.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/loader/static_globals.h"

#define IDS(module) .device = (module)->device->number, .image = (module)->image->id

static void announce_begin(const struct module *module)
{
	EMIT(globals_init_begin, IDS(module));
	if (module->device->plugin->loads_with_loader)
		EMIT(constructors_begin, IDS(module));
}

/* Moves the module on by one state, unless another thread has. Gives the thread that did. */
static bool claim(struct module *module, enum module_state state, uint32_t *holder)
{
	const uint32_t self = thread_self()->tid;

	registry_lock();

	const bool is_first = module->state == state;

	if (is_first) {
		module->state = state + 1;
		module->holder = self;
	}
	/* Under the lock, so that it comes before anything that a waiter does. */
	if (is_first && state == MODULE_PENDING)
		announce_begin(module);
	*holder = module->holder;
	registry_unlock();
	return is_first;
}

static void finish(struct module *module, bool is_loaded)
{
	if (is_loaded) {
		module_bind(module);
		static_globals_add_module(module);
	}
	if (!module->device->plugin->loads_with_loader)
		EMIT(constructors_begin, IDS(module));
	if (is_loaded)
		module_construct(module);
	EMIT(constructors_end, IDS(module));
	EMIT(globals_init_end, IDS(module));

	registry_lock();
	module->is_broken = !is_loaded;
	module->state = MODULE_READY;
	registry_wake();
	registry_unlock();
}

static void wait_until_ready(const struct module *module)
{
	registry_lock();
	while (module->state != MODULE_READY)
		registry_sleep();
	registry_unlock();
}

static void lead(struct module *module)
{
	const bool is_loaded = module_load(module);
	uint32_t holder;

	if (claim(module, MODULE_LOADING, &holder))
		finish(module, is_loaded);
	else
		wait_until_ready(module);
}

static void follow(struct module *module, uint32_t holder)
{
	const bool joins_in = module->device->plugin->loads_with_loader;

	EMIT(init_wait_begin, IDS(module), .holder = holder);

	const bool is_loaded = joins_in && module_load(module);
	const bool takes_over = joins_in && claim(module, MODULE_LOADING, &holder);

	if (!takes_over)
		wait_until_ready(module);
	EMIT(init_wait_end, IDS(module));
	if (takes_over)
		finish(module, is_loaded);
}

void image_once(struct module *module)
{
	uint32_t holder;

	EMIT(globals_pending, IDS(module));
	if (claim(module, MODULE_PENDING, &holder))
		lead(module);
	else
		follow(module, holder);
}
