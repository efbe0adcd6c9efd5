/* Events of the binaries' symbol tables. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_SYMBOLS_H
#define OFFTRACE_EVENTS_SYMBOLS_H

/*
 * A regular expression for a kernel's symbol, __omp_offloading_DEVICE_INODE_FUNCTION_lLINE, with _N
 * for a line's later ones. Its two groups are the function and the line.
 */
#define KERNEL_SYMBOL_PATTERN "^__omp_offloading_+[0-9a-f]+_[0-9a-f]+_(.+)_l(\\d+)(?:_\\d+)?$"

#define LARGEST_SCALAR 16

/* clang-format off */
#define ENUMS_SYMBOLS(ENUM) ENUM(linkage)

#define EVENTS_SYMBOLS(EVENT) \
	EVENT(unit, LIFECYCLE, "unit {unit} of library {library}[ is {file}]: {entries} entries[ from {first}][, requires {flags}]") \
	EVENT(image_variable, LIFECYCLE, "{name}[ of {file}] has no entry for image {image}: {linkage}[, on the host at {host}]") \
	EVENT(kernel_uses, LIFECYCLE, "{name} of image {image} is used[ by {kernel}]") \
	EVENT(image_scanned, LIFECYCLE, "all uses of globals in image {image} are listed") \
	EVENT(global_linked, LIFECYCLE, "image {image} is given {entry} on device {device}") \
	EVENT(site_parameter, LIFECYCLE, "site {id} is parameter {position} of its kernel's {count}")

/*
 * A translation unit, whose entries have consecutive ids from `first`. `flags` is what it states,
 * by call or by entry, and 0 if it is silent. Where the symbol table does not tell the units apart
 * (a stripped file, link-time optimisation), `exact` is false and this is a run of entries up to a
 * requires record: one unit or several, of which the last has the flags.
 */
#define FIELDS_unit(F, E) \
	F(U32, library) F(U32, unit) F(STRING, file) F(ENTRY, first) F(U32, entries) \
	F(REQUIRES, flags) F(BOOL, exact)

/*
 * A variable that an image's code uses and its library's table does not name. `symbol` numbers it
 * within the image. `host` is the host's copy, or 0 if the host's symbol table does not have it.
 * A cubin names no source files, so there each host static of that name makes an event, and none is
 * `certain`.
 */
#define FIELDS_image_variable(F, E) \
	F(U32, image) F(U32, symbol) F(STRING, name) F(STRING, file) E(linkage, linkage) \
	F(HEX, host) F(BYTES, size) F(BOOL, certain)
/* A `reference` is the pointer through which kernels reach a link or unified variable. */
#define VALUES_linkage(V) \
	V(LINKAGE, static) V(LINKAGE, hidden) V(LINKAGE, external) V(LINKAGE, undefined) \
	V(LINKAGE, reference)

/*
 * The kernel's code, or code that it calls, refers to a global: to `entry`, or else to the
 * image_variable `symbol`. With `kernel` 0, it is code that any kernel might call through a pointer.
 */
#define FIELDS_kernel_uses(F, E) \
	F(U32, image) F(ENTRY, kernel) F(ENTRY, entry) F(U32, symbol) F(STRING, name)

/* Follows the image's last kernel_uses. It is absent where the image was too big, or stripped. */
#define FIELDS_image_scanned(F, E) F(U32, image)

/*
 * The runtime has done what the compiler's tables leave undone. Either `entry` was made for the
 * image's variable `symbol`, as a clause named it; or, with `symbol` 0, it is another image's
 * global, which this image's code now uses. It follows the entry's global_bound.
 */
#define FIELDS_global_linked(F, E) F(I32, device) F(U32, image) F(ENTRY, entry) F(U32, symbol)

/*
 * Follows the site event of a variable that flang maps implicitly, and so leaves unnamed. That has
 * the address of the launch, whose debug information names the parameters. They count from 0,
 * and only those of more than LARGEST_SCALAR bytes, since the information omits some others.
 */
#define FIELDS_site_parameter(F, E) F(U32, id) F(U32, position) F(U32, count)
/* clang-format on */

#endif
