/* Events of --check-data. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_CHECK_H
#define OFFTRACE_EVENTS_CHECK_H

/* clang-format off */
#define ENUMS_CHECK(ENUM) \
	ENUM(stale_use) ENUM(release_call) ENUM(pointer_route) ENUM(host_region) ENUM(blind_spot) \
	ENUM(label_kind) ENUM(pointer_use)

#define EVENTS_CHECK(EVENT) \
	EVENT(transfer_hash, ARGUMENT, "the {size} copied {direction} hash to {hash}") \
	EVENT(host_change, ARGUMENT, "map({type}: {variable}) leaves {size} at offset {offset} of mapping {mapping} out of date") \
	EVENT(stale_launch, ARGUMENT, "the kernel ran while {size} at offset {offset} of mapping {mapping} were out of date: {use}") \
	EVENT(unwritten_read, ARGUMENT, "{kernel} reads {size} that nothing wrote, at offset {offset} of {block}[, mapping {mapping}]") \
	EVENT(unwritten_copy, ARGUMENT, "the copy brought back {bytes} that nothing wrote, from offset {offset} of {block}[, mapping {mapping}]") \
	EVENT(unfetched_change, ARGUMENT, "the device's changes to {size} at offset {offset} of mapping {mapping} were never fetched") \
	EVENT(device_overrun, ARGUMENT, "a kernel went {distance} outside {block}[, mapping {mapping}]") \
	EVENT(heap_overrun, ARGUMENT, "[mapping {mapping}][{variable}] does not fit the heap block of {heap_size} at {heap_block}") \
	EVENT(host_release, ARGUMENT, "{call}[ at {site}] gives up the host memory of mapping {mapping}") \
	EVENT(host_release_caller, ARGUMENT, "called from {site}") \
	EVENT(host_pointer, ARGUMENT, "the kernel gets a pointer to the host's {region} memory ({route})[ in {variable}]") \
	EVENT(stale_host_read, ARGUMENT, "the host reads offset {offset} of mapping {mapping} at {site}, which a kernel[ at {kernel_site}] has changed") \
	EVENT(host_read_caller, ARGUMENT, "called from {site}") \
	EVENT(host_caught_up, ARGUMENT, "the host has made the device's changes to mapping {mapping} itself") \
	EVENT(kernel_statement, ARGUMENT, "the access to {block}[, mapping {mapping},] was at {site}") \
	EVENT(unchecked, ARGUMENT, "the checks cannot see everything[ in mapping {mapping}]: {reason}") \
	EVENT(label, ARGUMENT, "label {id} stands for {kind} bytes[ of {variable}][ at {site}]")

/*
 * Follows each transfer of the user's data between the host and a device, once the copy has ended;
 * the next transfer of the thread comes later. Equal bytes in an equal range give an equal hash
 * within one process. The seed is secret, so that a small value cannot be guessed from its hash.
 * `duration` is what the checks took before and after the copy, and `copy_time` the copy itself.
 */
#define FIELDS_transfer_hash(F, E) \
	E(direction, direction) F(BYTES, size) F(U64, mapping) F(HEX, host) F(HEX, hash) \
	F(DURATION, duration) F(DURATION, copy_time)

/* From the first to the last byte concerned, counted from the start of the mapping or block. */
#define SPAN_FIELDS(F) F(U64, offset) F(BYTES, size)

/* After a map_enter whose `to` copied nothing: the host has changed these bytes on its own. */
#define FIELDS_host_change(F, E) \
	F(U64, mapping) F(VARIABLE, variable) F(MAP_TYPE, type) SPAN_FIELDS(F)

/*
 * A kernel runs before a change of the host's was sent. `undecided`: it made more accesses than could be
 * followed, and none of those concerned the bytes. `unwatched`: the device cannot show a kernel's
 * accesses. `device_changed`: the device had changed all the same bytes too. In `inexact_pages`
 * both sides had made changes, and it is not known which bytes are whose; that is now
 * always 0. `without_clause`: no host_change came first. `untouched_percent`: of an unwatched
 * mapping that the kernel was given directly, the share that is out of date and that it left alone.
 */
#define FIELDS_stale_launch(F, E) \
	F(U64, mapping) SPAN_FIELDS(F) E(stale_use, use) F(BOOL, device_changed) \
	F(U64, inexact_pages) F(BOOL, without_clause) F(U32, untouched_percent)
#define VALUES_stale_use(V) \
	V(STALE, unread) V(STALE, read) V(STALE, overwritten) V(STALE, undecided) V(STALE, unwatched)

/*
 * The host read the byte at `offset`, which the kernel at `kernel_site` changed and nothing has
 * fetched or overwritten since. The mapping may be gone. The callers of `site` come just before,
 * innermost first. `alias` is what the last kernel that named the mapping called it. `unsure`: a
 * thread that was not watched may have overwritten the byte.
 */
#define FIELDS_stale_host_read(F, E) \
	F(U64, mapping) F(VARIABLE, variable) F(SITE, mapped_at) F(ENTRY, global) F(BYTES, mapped_size) \
	F(I32, device) F(U64, offset) F(SITE, site) F(SITE, kernel_site) F(VARIABLE, alias) \
	F(BOOL, unsure)
#define FIELDS_host_read_caller(F, E) F(SITE, site)

/* After a kernel of the host device: its code that made the last access reported for this data. */
#define FIELDS_kernel_statement(F, E) F(U64, mapping) F(HEX, block) F(SITE, site)

/* With no copy, the host's bytes became the device's again: it works on a copy of its own. */
#define FIELDS_host_caught_up(F, E) F(U64, mapping)

/* Once for each reason and clause, or for each reason alone. doc/check-data.md explains them. */
#define FIELDS_unchecked(F, E) E(blind_spot, reason) F(U64, mapping) F(VARIABLE, variable)
#define VALUES_blind_spot(V) \
	V(BLIND, launches) V(BLIND, accesses) V(BLIND, repeats) V(BLIND, host_reads) \
	V(BLIND, no_watchpoints) V(BLIND, threads) V(BLIND, opaque_device) V(BLIND, debugger) \
	V(BLIND, valgrind) V(BLIND, system_calls) V(BLIND, shared_with_mpi) V(BLIND, blocked_signals) \
	V(BLIND, not_preloaded) V(BLIND, own_allocator) V(BLIND, blocks) V(BLIND, memory) \
	V(BLIND, unreadable_host) \
	V(BLIND, slow_tasks) V(BLIND, unsure_waits)

/* A device allocation: a mapping's section, or with `mapping` 0 a private or API block. */
#define BLOCK_FIELDS(F) \
	F(U64, mapping) F(VARIABLE, variable) F(SITE, allocated_at) F(HEX, block) F(BYTES, block_size)

/* A kernel's worker threads make these two events too, so they name the launch themselves. */
#define KERNEL_FIELDS(F) F(SITE, site) F(ENTRY, kernel)

/* The span is the whole run of unwritten bytes around the first one that was read. */
#define FIELDS_unwritten_read(F, E) BLOCK_FIELDS(F) KERNEL_FIELDS(F) SPAN_FIELDS(F)

/*
 * The kernel reached `distance` bytes past the block's end, or `before` its start. An access that
 * is caught as it happens may be followed by a `refinement`: the same overrun, measured afterwards.
 */
#define FIELDS_device_overrun(F, E) \
	BLOCK_FIELDS(F) KERNEL_FIELDS(F) F(BOOL, before) F(BYTES, distance) F(BOOL, written) \
	F(BOOL, refinement)

/*
 * Of the `copied` bytes from `copy_offset` that a transfer put at `host`, `bytes` still held the
 * poison of fresh memory, in `runs` separate runs. Padding looks like this too. If the longest run
 * holds another block's poison, which a kernel must have read, `origin` is that block's variable.
 */
#define FIELDS_unwritten_copy(F, E) \
	BLOCK_FIELDS(F) F(HEX, host) F(U64, copy_offset) F(BYTES, copied) SPAN_FIELDS(F) \
	F(BYTES, bytes) F(U64, runs) F(U64, longest_offset) F(BYTES, longest) F(BOOL, foreign) \
	F(VARIABLE, origin) F(SITE, origin_allocated_at)

/*
 * As the mapping or the process ends, the device's bytes differ from the last ones exchanged.
 * `requested`: an explicit `from` of these bytes was skipped, and none has copied them since.
 */
#define FIELDS_unfetched_change(F, E) F(U64, mapping) SPAN_FIELDS(F) F(BOOL, requested)

/*
 * A section lies partly outside the block that malloc gave. It is a new mapping's or, with `mapping`
 * 0, that of an item which has run into another mapping: the last three fields then describe it.
 */
#define FIELDS_heap_overrun(F, E) \
	F(U64, mapping) F(HEX, heap_block) F(BYTES, heap_size) F(VARIABLE, variable) F(HEX, host) \
	F(BYTES, size)

/* Once for each mapping in the block. The callers of `site` come just before, innermost first. */
#define FIELDS_host_release(F, E) F(U64, mapping) E(release_call, call) F(SITE, site)
#define VALUES_release_call(V) V(RELEASE, free) V(RELEASE, realloc) V(RELEASE, munmap)
#define FIELDS_host_release_caller(F, E) F(SITE, site)

/*
 * A kernel is given an address that only the host can use: by a zero-length `item` that found no
 * mapping, as a `member` at `offset` of `variable`, or as an `argument` passed by value.
 * A member has a `type` where it is an item by itself.
 * `pointee` is the mapping that holds the address, and `follows` one that ends just there.
 * `is_null`: the member is a global's, and holds that address only on the host. It is `followed` if
 * the host device's code has a path through it, first at `statement`; one with no such path makes no
 * event. A second event follows the kernel if that has `called` the host's function.
 */
#define FIELDS_host_pointer(F, E) \
	E(pointer_route, route) F(VARIABLE, variable) F(MAP_TYPE, type) F(U64, mapping) \
	F(U64, offset) E(host_region, region) F(U64, pointee) F(U64, follows) \
	F(BOOL, is_null) E(pointer_use, use) F(SITE, statement)
#define VALUES_pointer_use(V) V(POINTER, unknown) V(POINTER, followed) V(POINTER, called)
#define VALUES_pointer_route(V) V(ROUTE, item) V(ROUTE, member) V(ROUTE, argument)
#define VALUES_host_region(V) \
	V(REGION, none) V(REGION, heap) V(REGION, stack) V(REGION, static) V(REGION, constant) \
	V(REGION, code) V(REGION, other) V(REGION, vtable) V(REGION, image)

/*
 * Under --check-data=exact, before the first bytes get this label; the launch's side file lists
 * their uses. Later mappings of the same clause and size share it. `site` is the kernel that wrote
 * `unfetched` bytes or was given `stale` or `unwritten` ones; or else the construct that copied.
 * `discarded` bytes are unfetched ones whose mapping has ended.
 * `result` and `freed_early` are a nowait construct's, and the last two are the red zones.
 */
#define FIELDS_label(F, E) \
	F(U32, id) E(label_kind, kind) F(U64, mapping) F(VARIABLE, variable) F(SITE, allocated_at) \
	F(BYTES, block_size) F(ENTRY, global) F(VARIABLE, alias) F(I32, device) F(U64, offset) \
	F(SITE, site)
#define VALUES_label_kind(V) \
	V(LABEL, unfetched) V(LABEL, discarded) V(LABEL, stale) V(LABEL, unwritten) \
	V(LABEL, unwritten_copy) V(LABEL, result) V(LABEL, freed_early) V(LABEL, before_block) \
	V(LABEL, after_block)
/* clang-format on */

#endif
