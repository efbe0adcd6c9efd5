/* The steps of an image's initialisation, with their true events, for putting in a wrong order. */
#ifndef OFFTRACE_TESTS_FAULTY_STEPS_H
#define OFFTRACE_TESTS_FAULTY_STEPS_H

#include "src/runtime/base/emit.h"
#include "src/runtime/loader/loader.h"

#define IDS(module) .device = (module)->device->number, .image = (module)->image->id

static void faulty_load(struct module *module)
{
	EMIT(globals_pending, IDS(module));
	EMIT(globals_init_begin, IDS(module));
	module_load(module);
	module_bind(module);
}

static void faulty_construct(struct module *module)
{
	EMIT(constructors_begin, IDS(module));
	module_construct(module);
	EMIT(constructors_end, IDS(module));
	EMIT(globals_init_end, IDS(module));
}

static void faulty_publish(struct module *module)
{
	registry_lock();
	module->state = MODULE_READY;
	registry_wake();
	registry_unlock();
}

#endif
