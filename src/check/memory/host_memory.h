/* What the checks can learn about the program's own memory. */
#ifndef OFFTRACE_CHECK_HOST_MEMORY_H
#define OFFTRACE_CHECK_HOST_MEMORY_H

#include "src/check/memory/mirror.h"
#include "tracepoints/events.h"

/* For a new mapping: follows its heap block, and emits it if the section does not fit. */
void host_memory_follow(struct mirror *mirror);
/* Only the latter, for a section that has run into another mapping. */
void host_memory_check_section(struct range section, uint32_t variable);

/* False, with no fault, unless all of it can be read. */
bool host_memory_read(void *to, uintptr_t from, size_t size);
bool host_memory_read_mapped(void *to, const struct mirror *mirror, struct range offsets);
bool host_memory_exists(uintptr_t address);

enum host_region host_memory_region(uintptr_t address);

/* For values that may be mere numbers: whether one is all but certainly an address. */
bool host_memory_starts_heap_block(uintptr_t value);
bool host_memory_is_likely_data(uintptr_t value);
bool host_memory_is_likely_code(uintptr_t value); /* A function or a vtable. */

#endif
