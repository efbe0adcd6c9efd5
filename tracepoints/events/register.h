/* Events of plugins, libraries, images and requirements. tracepoints/events.h has the notation. */
#ifndef OFFTRACE_EVENTS_REGISTER_H
#define OFFTRACE_EVENTS_REGISTER_H

/* clang-format off */
#define ENUMS_REGISTER(ENUM) ENUM(image_format) ENUM(entry_kind) ENUM(requires_source)

#define EVENTS_REGISTER(EVENT) \
	EVENT(plugin, LIFECYCLE, "plugin {path}[ is {name}][ is refused: {reason}]") \
	EVENT(plugin_devices, LIFECYCLE, "plugin {name} offers {count} devices[: {reason}]") \
	EVENT(device, LIFECYCLE, "device {device} is {name} ({architecture}) of plugin {plugin}") \
	EVENT(library_register, LIFECYCLE, "library {library} registers: {path}") \
	EVENT(library_unregister, LIFECYCLE, "library {library} unregisters") \
	EVENT(library_gone, LIFECYCLE, "library {library} has left memory") \
	EVENT(image, LIFECYCLE, "image {image} of library {library}: {format} {architecture}, {size}[, refused: {reason}]") \
	EVENT(image_verdict, LIFECYCLE, "image {image} on {plugin} ({device_architecture}):[ fits{accepted:}][ refused: {reason}]") \
	EVENT(entry, LIFECYCLE, "entry {entry} of library {library}: {kind} {name}[, {size}][, flags {flags}]") \
	EVENT(requires, LIFECYCLE, "requires {flags} by {source}[ in library {library}][ at {site}]; now {effective}")

/* A plugin file was opened. `name` is empty and `reason` is not when it was refused. */
#define FIELDS_plugin(F, E) F(STRING, name) F(STRING, path) F(STRING, reason)

/* A plugin was asked for its devices, because an image is of its kind. `reason` explains 0. */
#define FIELDS_plugin_devices(F, E) F(STRING, name) F(U32, count) F(STRING, reason)

/*
 * A device got its OpenMP number. On an `asynchronous` one, copies and kernels are only queued by
 * their events, and end at the thread's next wait_end. `provides` holds requires flags.
 */
#define FIELDS_device(F, E) \
	F(I32, device) F(STRING, plugin) F(U32, index) F(STRING, name) F(STRING, architecture) \
	F(BYTES, memory) F(BOOL, asynchronous) F(REQUIRES, provides)

/* An executable or shared object, mapped from `begin` to `end`. Its images and entries follow. */
#define FIELDS_library_register(F, E) \
	F(U32, library) F(STRING, path) F(BOOL, is_program) F(HEX, begin) F(HEX, end) \
	F(U32, images) F(U32, entries)

/* By dlclose or by exit, which look the same; the library's destructors may still offload. */
#define FIELDS_library_unregister(F, E) F(U32, library)

/* The runtime noticed, at some later call, that an unregistered library was unmapped. */
#define FIELDS_library_gone(F, E) F(U32, library)

/* `reason` is not empty when no plugin can take the image whatever the hardware. */
#define FIELDS_image(F, E) \
	F(U32, image) F(U32, library) E(image_format, format) F(STRING, architecture) \
	F(BYTES, size) F(STRING, reason)
#define VALUES_image_format(V) V(IMAGE, unknown) V(IMAGE, elf) V(IMAGE, cubin) V(IMAGE, bitcode)

/* Whether an image fits the plugin's device number `index`. */
#define FIELDS_image_verdict(F, E) \
	F(U32, image) F(STRING, plugin) F(U32, index) F(STRING, device_architecture) \
	F(BOOL, accepted) F(STRING, reason)

/*
 * One row of the host's entry table, in its order, which defines the id that ENTRY fields hold.
 * Only a requires record has `flags`.
 */
#define FIELDS_entry(F, E) \
	F(U32, entry) F(U32, library) E(entry_kind, kind) F(STRING, name) F(HEX, host) \
	F(BYTES, size) F(REQUIRES, flags)
#define VALUES_entry_kind(V) \
	V(ENTRY, kernel) V(ENTRY, global) V(ENTRY, link) V(ENTRY, constructor) \
	V(ENTRY, destructor) V(ENTRY, indirect) V(ENTRY, vtable) V(ENTRY, requires)

/*
 * A unit stated its requirements: in a call at `site` (clang 14 to 18, before its library
 * registers), or in an entry of `library`. `effective` is what the process has from now on, and
 * `late` says that this changed it after a device was used.
 */
#define FIELDS_requires(F, E) \
	E(requires_source, source) F(REQUIRES, flags) F(REQUIRES, effective) F(U32, library) \
	F(ENTRY, entry) F(SITE, site) F(BOOL, late)
#define VALUES_requires_source(V) V(STATED_BY, call) V(STATED_BY, entry)
/* clang-format on */

#endif
