/* Events of device memory that the program handles itself. tracepoints/events.h has the notation.
 */
#ifndef OFFTRACE_EVENTS_BLOCKS_H
#define OFFTRACE_EVENTS_BLOCKS_H

/* clang-format off */
#define ENUMS_BLOCKS(ENUM) ENUM(address_fault) ENUM(address_use)

#define EVENTS_BLOCKS(EVENT) \
	EVENT(bad_address, CONSTRUCT, "bad address ({use}, {fault})[: offset {offset}][ in {block}][, from {allocated_at}][, freed at {freed_at}]") \
	EVENT(blocks_left, LIFECYCLE, "{count} blocks from {site} are left on device {device}: {size}")

/* In `device` and `owner`. */
#define HOST_NUMBER (-1)

/*
 * The construct of kind `construct` at `site`, or host code there, used an address as one of
 * `device`: `size` bytes from `offset` of `block`, which is `owner`'s. An offset before the block
 * wraps round. `is_mapping`: the block is or was the storage of `variable`, or of the `global`.
 * `argument` names a kernel's parameter, and `statement` the kernel's code that made the access.
 * `unsure`: a correct program may pass such an argument. A routine has failed, and an error follows.
 */
#define FIELDS_bad_address(F, E) \
	E(address_fault, fault) E(address_use, use) E(construct_kind, construct) F(SITE, site) \
	F(I32, device) F(VARIABLE, argument) F(SITE, statement) F(BOOL, unsure) F(U64, offset) \
	F(BYTES, size) F(HEX, block) F(BYTES, block_size) F(I32, owner) F(SITE, allocated_at) \
	F(SITE, freed_at) F(BOOL, is_mapping) F(VARIABLE, variable) F(ENTRY, global)
/* `no_block`: it is not the start of a block that the program may free. */
#define VALUES_address_fault(V) \
	V(ADDRESS, freed) V(ADDRESS, other_device) V(ADDRESS, overrun) V(ADDRESS, no_block)
/* An `argument` is only passed to a kernel. A `clause` has it as the host's side of a copy. */
#define VALUES_address_use(V) \
	V(USE, free) V(USE, destination) V(USE, source) V(USE, association) V(USE, argument) \
	V(USE, kernel) V(USE, host) V(USE, clause)

/* In the state dump at exit: what one site allocated and nothing freed. `age` is the oldest's. */
#define FIELDS_blocks_left(F, E) \
	F(I32, device) F(SITE, site) F(U64, count) F(BYTES, size) F(DURATION, age)
/* clang-format on */

#endif
