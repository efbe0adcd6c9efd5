/*
 * A static or hidden `declare target` variable has no entry. It gets one when a clause first names
 * it, if the symbols of its library and its image show both copies.
 */
#ifndef OFFTRACE_RUNTIME_MAPPING_STATIC_GLOBALS_H
#define OFFTRACE_RUNTIME_MAPPING_STATIC_GLOBALS_H

#include "src/runtime/device/module_steps.h"
#include "src/runtime/mapping/construct.h"

/* One for each module whose image has variables without an entry. They are never freed. */
extern struct statics *_Atomic all_statics __attribute__((visibility("hidden")));

static inline bool static_globals_may_exist(void)
{
	return load_relaxed(&all_statics);
}

void static_globals_add_module(const struct module *module);

/* With the registry's lock held. */
void static_globals_remove_module(const struct module *module);

/* Binds those that the item names. It may call the loader, so it comes before any claim. */
void static_globals_bind(const struct construct *construct, const struct item *item);

#endif
