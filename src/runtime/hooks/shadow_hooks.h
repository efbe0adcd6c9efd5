/*
 * Under --observe the runtime's own code is the shadow of the program's runtime: it keeps the
 * counts that no runtime reveals, on devices that do nothing. These are the places where it must
 * not act, or must ask what really happened. src/runtime/shadow has the answers.
 */
#ifndef OFFTRACE_RUNTIME_HOOKS_SHADOW_HOOKS_H
#define OFFTRACE_RUNTIME_HOOKS_SHADOW_HOOKS_H

#include "tracepoints/events.h"

struct construct;
struct item;
struct mapping;
struct transfer;

struct shadow_hooks {
	/* In place of a fatal error. It returns only if the real runtime is aborting. */
	void (*escape)(const struct event_error *error);
	/* The real device address for a new mapping, or the item's own if there is none. */
	uintptr_t (*place)(struct construct *construct, const struct item *item);
	/* Whether a locked mapping whose counts are 0 really goes. */
	bool (*lets_go)(struct construct *construct, const struct item *item,
			struct mapping *mapping);
	/* In place of the copies. */
	void (*expect_copy)(struct construct *construct, const struct transfer *transfer,
			    enum direction direction);
	void (*expect_pointer)(struct construct *construct, const struct transfer *transfer,
			       uint64_t value);
	/* False for a step that only the shadow takes at that time, such as loading an image. */
	bool (*tells)(enum event_type type);
	/* Its part of a state dump. */
	void (*dump)(enum state_cause cause);
};

/* NULL in libomptarget. */
extern const struct shadow_hooks *const shadow __attribute__((visibility("hidden")));

#endif
