/* Events of mappings, counts and copies. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_MAP_H
#define OFFTRACE_EVENTS_MAP_H

/* clang-format off */
#define ENUMS_MAP(ENUM) \
	ENUM(mapping_kind) ENUM(copy) ENUM(count_change) ENUM(miss) ENUM(direction) \
	ENUM(transfer_cause) ENUM(memory_purpose) ENUM(memory_kind) ENUM(misdescription)

#define EVENTS_MAP(EVENT) \
	EVENT(map_create, ARGUMENT, "map({type}: {variable}) creates mapping {mapping}: {size} at {host}, on the device at {device_address}; copy: {copy}") \
	EVENT(map_enter, ARGUMENT, "map({type}: {variable}) finds mapping {mapping}: {change}, count {count}[, hold {hold}]; copy: {copy}") \
	EVENT(map_exit, ARGUMENT, "map({type}: {variable}) leaves mapping {mapping}: {change}, count {count}[, hold {hold}]; copy: {copy}") \
	EVENT(map_miss, ARGUMENT, "map({type}: {variable}) finds nothing for {size} at {host}: {reason}[, beside mapping {mapping}]") \
	EVENT(map_attach, ARGUMENT, "the pointer at {pointer} in mapping {mapping} is attached[ to mapping {pointee}] as {device_value}") \
	EVENT(mapping_state, LIFECYCLE, "mapping {mapping} ({kind}) on device {device}: {variable}, {size} at {host}, count {count}[, hold {hold}][, made at {site}][, and {alike} like it]") \
	EVENT(transfer, ARGUMENT, "copy {size} {direction}[ for {variable}][, mapping {mapping}] ({cause})") \
	EVENT(memory_allocate, ARGUMENT, "allocated {size} of {kind} memory at {address} ({purpose}) in {duration}") \
	EVENT(memory_free, ARGUMENT, "freed[ {size} of] {kind} memory at {address} ({purpose}) in {duration}") \
	EVENT(mapping_label, ARGUMENT, "mapping {mapping} is labelled {label}") \
	EVENT(first_label, LIFECYCLE, "mapping {mapping} at {host} has been {name} from its start") \
	EVENT(miscompiled_update, LIFECYCLE, "the compiler misdescribes {variable} at {site}: {fault}")

/*
 * One item of a clause, on its construct's device: `host` and `size` are the item's section, and
 * `type` the low 16 bits of the compiler's map type, with MAP_MEMBER for a part of an earlier item.
 * A mapper is seen as its components, and a pointer with its pointee as two items. Literals make
 * no event. Mapping ids start at 1 and are never reused in a process.
 */
#define ITEM_FIELDS(F) \
	F(U64, mapping) F(VARIABLE, variable) F(HEX, host) F(BYTES, size) F(MAP_TYPE, type)

/*
 * A new mapping, whose count is 1: its hold count with MAP_HOLD, else its dynamic one. A `pointer`
 * is the 8 bytes that the runtime adds for a global pointer whose pointee is mapped, or a
 * Fortran array's descriptor. `name` repeats the variable for people. `label` is the site whose name offtrace_label gave it, or 0.
 */
#define FIELDS_map_create(F, E) \
	F(STRING, name) ITEM_FIELDS(F) F(HEX, device_address) E(mapping_kind, kind) E(copy, copy) \
	F(VARIABLE, label)
#define VALUES_mapping_kind(V) \
	V(MAPPING, clause) V(MAPPING, pointer) V(MAPPING, global) V(MAPPING, associated)

/* Whether a transfer follows, or why not. */
#define VALUES_copy(V) \
	V(COPY, not_asked) V(COPY, due) V(COPY, already_present) V(COPY, still_referenced) \
	V(COPY, zero_length)

/*
 * The counts are the new ones. Globals and associated ranges are `permanent`. `deleted` is given
 * once, by the construct's last event on the mapping; that item's own transfer may still follow.
 */
#define COUNT_FIELDS(F, E) E(count_change, change) F(U32, count) F(U32, hold) E(copy, copy)
#define FIELDS_map_enter(F, E) ITEM_FIELDS(F) COUNT_FIELDS(F, E)
#define FIELDS_map_exit(F, E) ITEM_FIELDS(F) COUNT_FIELDS(F, E)
#define VALUES_count_change(V) \
	V(CHANGE, unchanged) V(CHANGE, incremented) V(CHANGE, decremented) V(CHANGE, cleared) \
	V(CHANGE, deleted) V(CHANGE, permanent)

/*
 * An item was left without a mapping: a zero-length one on the way in, or any one in an exit or an
 * update. For `partly_mapped`, `mapping` is one that it overlaps. `unified` means that the device
 * uses the host's memory. With MAP_PRESENT a fatal error follows.
 */
#define FIELDS_map_miss(F, E) ITEM_FIELDS(F) E(miss, reason) F(VARIABLE, label)
#define VALUES_miss(V) V(MISS, absent) V(MISS, partly_mapped) V(MISS, unified)

/* The device's copy of the pointer at host address `pointer` now holds `device_value`. */
#define FIELDS_map_attach(F, E) \
	F(U64, mapping) F(VARIABLE, variable) F(HEX, pointer) F(U64, pointee) F(HEX, device_value)

/*
 * A live mapping, in a state dump. `site` made it; a global has its `entry` instead. A dump that
 * would not fit its recording is folded: this event then also stands for `alike` more mappings, of
 * `alike_size` bytes in all, which differ from it only in their ids and ranges. `cause` is the
 * dump's, whose beginning a ring may have overwritten.
 */
#define FIELDS_mapping_state(F, E) \
	F(U64, mapping) F(I32, device) E(mapping_kind, kind) F(VARIABLE, variable) F(SITE, site) \
	F(ENTRY, entry) F(HEX, host) F(BYTES, size) F(HEX, device_address) F(U32, count) \
	F(U32, hold) F(BOOL, inherited) E(state_cause, cause) F(U64, alike) F(BYTES, alike_size) \
	F(VARIABLE, label)

/* offtrace_label has named a mapping that was live already. */
#define FIELDS_mapping_label(F, E) F(U64, mapping) F(VARIABLE, label)

/*
 * Comes before that, if the mapping had no name, for a process's first 16,384. The launcher stores
 * these beside the trace, so that a reader knows the name from the mapping's creation on.
 */
#define FIELDS_first_label(F, E) F(U64, mapping) F(HEX, host) F(STRING, name)

/*
 * A copy begins; an update that finds its mapping makes only this event. It lasts until the
 * thread's next event, less that event's own `duration` if it has one; an asynchronous device
 * gives a device_time instead. So a crash in a copy leaves it as the thread's last event.
 * `mapping` is 0 for private and API copies. Between devices, `host` is the source address.
 */
#define FIELDS_transfer(F, E) \
	E(direction, direction) F(BYTES, size) E(transfer_cause, cause) F(U64, mapping) \
	F(VARIABLE, variable) F(HEX, host) F(HEX, device_address)
#define VALUES_direction(V) \
	V(DIRECTION, to_device) V(DIRECTION, from_device) V(DIRECTION, between_devices)
/* `pointer` is the runtime's own bookkeeping; every other cause moves the user's data. */
#define VALUES_transfer_cause(V) \
	V(CAUSE, map) V(CAUSE, always) V(CAUSE, update) V(CAUSE, firstprivate) V(CAUSE, api) \
	V(CAUSE, pointer)

/*
 * The device's allocator was called, and has returned. Blocks that come from the runtime's cache
 * or go back to it make no event, unless their purpose is `api`. The size of a block that the
 * runtime did not allocate is 0.
 */
#define MEMORY_FIELDS(F, E) \
	F(I32, device) F(HEX, address) F(BYTES, size) E(memory_kind, kind) \
	E(memory_purpose, purpose) F(DURATION, duration)
#define FIELDS_memory_allocate(F, E) MEMORY_FIELDS(F, E)
#define FIELDS_memory_free(F, E) MEMORY_FIELDS(F, E)
#define VALUES_memory_kind(V) V(MEMORY, device) V(MEMORY, host) V(MEMORY, shared)
#define VALUES_memory_purpose(V) V(PURPOSE, mapping) V(PURPOSE, firstprivate) V(PURPOSE, api)

/*
 * The first time that an update names a strided section which cannot be repaired. The compiler has
 * left out its `stride`, an outer `lower_bound`, the `subscripts` before it or a `member`'s place,
 * or it is a `fortran_section` with gaps. Unless `certain`, the section may be a pointer's.
 */
#define FIELDS_miscompiled_update(F, E) \
	F(SITE, site) F(VARIABLE, variable) E(misdescription, fault) F(BOOL, certain)
#define VALUES_misdescription(V) \
	V(LOST, nothing) V(LOST, stride) V(LOST, lower_bound) V(LOST, subscripts) V(LOST, member) \
	V(LOST, fortran_section)
/* clang-format on */

#endif
