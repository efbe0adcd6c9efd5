/* An image's declare target globals, as permanent mappings. */
#ifndef OFFTRACE_RUNTIME_MAPPING_GLOBAL_MAPPINGS_H
#define OFFTRACE_RUNTIME_MAPPING_GLOBAL_MAPPINGS_H

#include "src/runtime/device/module_steps.h"

/* The step of image_once after module_load: finds the kernels and maps the globals. */
void module_bind(struct module *module);

/* After a global pointer is attached: updates the other images that have this link variable. */
void globals_share_link(const struct device *device, uintptr_t pointer);

/* The rest need the registry's lock. */

/* Two libraries can define one global, which the loader merges: then the first keeps it. */
void global_map(const struct module *module, const struct entry *entry, void *address);

/* Once all of the device's modules are ready: lets each use the globals that the others define. */
void globals_link(const struct device *device);

void globals_unmap(const struct module *module);

#endif
