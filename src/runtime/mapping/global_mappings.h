/* An image's declare target globals, as permanent mappings. */
#ifndef OFFTRACE_GLOBALS_H
#define OFFTRACE_GLOBALS_H

#include "src/runtime/device/module_steps.h"

/* The step of image_once after module_load: finds the kernels and maps the globals. */
void module_bind(struct module *module);

/* After a global pointer is attached: if it is a link variable's, every image that has it follows.
 */
void globals_share_link(const struct device *device, uintptr_t pointer);

/* With the registry's lock held. */
void globals_unmap(const struct module *module);

#endif
