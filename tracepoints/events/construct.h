/* Events of constructs, API calls and launches. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_CONSTRUCT_H
#define OFFTRACE_EVENTS_CONSTRUCT_H

/* clang-format off */
#define ENUMS_CONSTRUCT(ENUM) ENUM(construct_kind) ENUM(outcome) ENUM(launch_mode) ENUM(wait_kind)

#define EVENTS_CONSTRUCT(EVENT) \
	EVENT(construct_begin, CONSTRUCT, "{kind}[ nowait{nowait:}] on device {device}[ at {site}]") \
	EVENT(construct_end, CONSTRUCT, "end: {outcome}") \
	EVENT(fallback, LIFECYCLE, "[{kernel} ][at {site} ]does not run on device {device}: {outcome}") \
	EVENT(launch_begin, CONSTRUCT, "launch {kernel}[, teams {teams}][, threads {threads}][, {mode}]") \
	EVENT(launch_end, CONSTRUCT, "the launch returns") \
	EVENT(wait_begin, CONSTRUCT, "waiting for {kind}[ {mapping}][, held by thread {holder}]") \
	EVENT(wait_end, CONSTRUCT, "done waiting for {kind}") \
	EVENT(device_time, CONSTRUCT, "queued operation {operation} took {duration} on the device") \
	EVENT(phase_begin, CONSTRUCT, "phase {name} begins") \
	EVENT(phase_end, CONSTRUCT, "the phase ends")

/*
 * A directive or an API routine. The thread's events up to construct_end belong to it, the device
 * and image initialisation that it causes included; a routine called by a host-device kernel
 * nests. `target data` arrives as enter_data and exit_data. `serial` counts the thread's
 * constructs from 1, recorded or not, so a jump shows a gap. `where` repeats the site for people.
 */
#define FIELDS_construct_begin(F, E) \
	E(construct_kind, kind) F(STRING, where) F(I32, device) F(SITE, site) F(ENTRY, kernel) \
	F(BOOL, nowait) F(U32, serial)
#define VALUES_construct_kind(V) \
	V(CONSTRUCT, target) V(CONSTRUCT, enter_data) V(CONSTRUCT, exit_data) V(CONSTRUCT, update) \
	V(CONSTRUCT, interop) V(CONSTRUCT, omp_target_alloc) V(CONSTRUCT, omp_target_free) \
	V(CONSTRUCT, omp_target_memcpy) V(CONSTRUCT, omp_target_memcpy_rect) \
	V(CONSTRUCT, omp_target_memset) V(CONSTRUCT, omp_target_is_present) \
	V(CONSTRUCT, omp_target_is_accessible) V(CONSTRUCT, omp_get_mapped_ptr) \
	V(CONSTRUCT, omp_target_associate_ptr) V(CONSTRUCT, omp_target_disassociate_ptr) \
	V(CONSTRUCT, lock_memory) V(CONSTRUCT, unlock_memory) V(CONSTRUCT, pause)

/*
 * `host_requested`: the program named the host. `disabled`: by OMP_TARGET_OFFLOAD. `no_device` and
 * `no_image` are the fallbacks that nobody asked for. `failed`: a routine returned its error value.
 */
#define FIELDS_construct_end(F, E) E(outcome, outcome)
#define VALUES_outcome(V) \
	V(OUTCOME, done) V(OUTCOME, host_requested) V(OUTCOME, disabled) V(OUTCOME, no_device) \
	V(OUTCOME, no_image) V(OUTCOME, failed)

/* The first time that a site ends in no_device or no_image, so that the lowest level has it too. */
#define FIELDS_fallback(F, E) F(I32, device) F(SITE, site) F(ENTRY, kernel) E(outcome, outcome)

/* The geometry is the device's choice; the host device leaves it to libomp and gives 0. */
#define FIELDS_launch_begin(F, E) \
	F(ENTRY, kernel) F(U32, teams) F(U32, threads) E(launch_mode, mode)
#define VALUES_launch_mode(V) \
	V(MODE, none) V(MODE, generic) V(MODE, spmd) V(MODE, generic_spmd) V(MODE, bare)

/* The kernel has ended or, on an asynchronous device, is queued. */
#define FIELDS_launch_end(F, E)

/*
 * `queue`: for this construct's queued copies and kernel. `mapping`: for another thread's copies
 * of it; `holder` is 0 where several threads may be copying.
 */
#define FIELDS_wait_begin(F, E) E(wait_kind, kind) F(U64, mapping) F(U32, holder)
#define FIELDS_wait_end(F, E) E(wait_kind, kind)
#define VALUES_wait_kind(V) V(WAIT, queue) V(WAIT, mapping)

/*
 * Just before the wait_end of a queue, once for each transfer and launch_begin that it waited for:
 * `operation` numbers them from 0, and `start` counts from the start of the first. By default only
 * a sample of each site's constructs has these.
 */
#define FIELDS_device_time(F, E) \
	F(U32, operation) F(BOOL, is_launch) F(DURATION, start) F(DURATION, duration)

/*
 * With `range` 0, a thread's phases nest, and the end is that of its latest. Any other number stands
 * for a phase of the whole process, which may overlap others and end on any thread.
 */
#define FIELDS_phase_begin(F, E) F(STRING, name) F(U64, range)
#define FIELDS_phase_end(F, E) F(U64, range)
/* clang-format on */

#endif
