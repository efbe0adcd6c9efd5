/* The requires directives of the process. */
#ifndef OFFTRACE_RUNTIME_DEVICE_REQUIREMENTS_H
#define OFFTRACE_RUNTIME_DEVICE_REQUIREMENTS_H

#include "src/runtime/base/site.h"
#include "src/runtime/device/devices.h"

/* The clauses that any unit has stated. */
extern atomic_uint requires_effective __attribute__((visibility("hidden")));

static inline bool requires_unified_memory(void)
{
	return load_relaxed(&requires_effective) & REQUIRES_UNIFIED_SHARED_MEMORY;
}

/* A unit's call, which comes before its library registers. */
void requires_note_call(uint32_t flags, struct origin origin);

/* With the registry's lock held: its requires records, and the calls since the last library. */
void requires_note_library(struct library *library);

/* Fatal if two calls have disagreed. Left until their library has registered, to name it. */
void requires_check_calls(void);

/* With the registry's lock held: tells a device that has just been opened. */
void requires_apply_to(const struct device *device);

/* With the registry's lock held. */
void requires_dump(void);

#endif
