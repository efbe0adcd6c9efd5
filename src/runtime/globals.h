/* An image's declare target globals, as permanent mappings. */
#ifndef OFFTRACE_GLOBALS_H
#define OFFTRACE_GLOBALS_H

#include "src/runtime/module.h"

/* Returns the indirect functions, sorted by host address, for the caller to free. */
struct offtrace_indirect *globals_map(const struct module *module, size_t *indirect_count);

/* After a global pointer is attached: if it is a link variable's, every image that has it follows.
 */
void globals_share_link(const struct device *device, uintptr_t pointer);

/* With the registry's lock held. */
void globals_unmap(const struct module *module);

#endif
