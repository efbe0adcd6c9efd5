/* Events of --observe. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_OBSERVE_H
#define OFFTRACE_EVENTS_OBSERVE_H

/* clang-format off */
#define ENUMS_OBSERVE(ENUM) ENUM(observed_limit) ENUM(deviation_kind)

#define EVENTS_OBSERVE(EVENT) \
	EVENT(observing, LIFECYCLE, "observing {runtime}[; limit: {limit}]") \
	EVENT(deviation, LIFECYCLE, "the runtime deviates[ for {variable}][ at {site}]: {kind}")

/*
 * The program runs on the runtime in this file. It comes first with no limit, and then once for each
 * that is met. Every state dump repeats these.
 */
#define FIELDS_observing(F, E) F(STRING, runtime) E(observed_limit, limit)
#define VALUES_observed_limit(V) \
	V(LIMIT, none) V(LIMIT, no_callbacks) V(LIMIT, tools_disabled) V(LIMIT, connection_lost) \
	V(LIMIT, concurrent) V(LIMIT, shared_storage) V(LIMIT, unknown_compiler)

/*
 * The first time that a clause at `site` gets other treatment than the standard's. `size` is the
 * bytes that are concerned, `type` the item's and `mapping_kind` its mapping's. Every state dump
 * repeats it, with the `times` so far.
 */
#define FIELDS_deviation(F, E) \
	E(deviation_kind, kind) F(SITE, site) F(VARIABLE, variable) F(I32, device) F(U64, mapping) \
	E(construct_kind, construct) F(MAP_TYPE, type) E(mapping_kind, mapping_kind) \
	E(direction, direction) F(BYTES, size) F(U64, times)
#define VALUES_deviation_kind(V) \
	V(DEVIATION, other_device) V(DEVIATION, closed_library) V(DEVIATION, exit_ignored) \
	V(DEVIATION, not_refused) V(DEVIATION, not_stopped) V(DEVIATION, allocated_again) \
	V(DEVIATION, not_allocated) V(DEVIATION, not_freed) V(DEVIATION, freed_early) \
	V(DEVIATION, constant_written) V(DEVIATION, not_copied) V(DEVIATION, extra_copy) \
	V(DEVIATION, pointer_overwritten) V(DEVIATION, not_attached)
/* clang-format on */

#endif
