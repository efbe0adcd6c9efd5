/* An image's declare target globals, as permanent mappings. */
#ifndef OFFTRACE_GLOBALS_H
#define OFFTRACE_GLOBALS_H

#include "src/runtime/module.h"

/* Returns the indirect functions, sorted by host address, for the caller to free. */
struct offtrace_indirect *globals_map(const struct module *module, size_t *indirect_count);

/* With the registry's lock held. */
void globals_unmap(const struct module *module);

#endif
