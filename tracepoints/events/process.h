/* Events of the process as a whole. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_PROCESS_H
#define OFFTRACE_EVENTS_PROCESS_H

/* clang-format off */
#define ENUMS_PROCESS(ENUM) ENUM(state_cause) ENUM(error_kind)

#define EVENTS_PROCESS(EVENT) \
	EVENT(process_start, LIFECYCLE, "{program} starts on {host}[, forked from {forked_from}]") \
	EVENT(process_end, LIFECYCLE, "the process ends normally") \
	EVENT(state_begin, LIFECYCLE, "state of {program} on {host} ({cause}):") \
	EVENT(state_end, LIFECYCLE, "end of the state") \
	EVENT(site, LIFECYCLE, "site {id} is[ {name}][ in {file}:{line}][ at {object}+{offset}]") \
	EVENT(error, LIFECYCLE, "error ({kind}): {message}") \
	EVENT(site_stack, LIFECYCLE, "site {id} is {bare}, with the frames {frames}") \
	EVENT(crash_frame, LIFECYCLE, "signal {signal} came under {object}+{offset}")

/*
 * What process_start and state_begin both say. A process id is reused, and exec keeps it: another
 * `instance` under the same id is another process. `rank` is -1 outside an MPI or Slurm job.
 */
#define IDENTITY_FIELDS(F) \
	F(U32, format_version) F(HEX, instance) F(U32, forked_from) F(I32, rank) \
	F(BOOL, check_data) F(STRING, host) F(STRING, program)

/* The runtime's first event. In a forked child, a state dump of what it inherited follows. */
#define FIELDS_process_start(F, E) IDENTITY_FIELDS(F)

/*
 * exit() has run the program's handlers and destructors. A state dump comes just before, unless
 * exit() was called inside a construct.
 */
#define FIELDS_process_end(F, E)

/*
 * Up to state_end, this thread's events repeat what is already so; they are not steps. For
 * `listener` and `fork` that is every site, plugin, library, image, entry, requirement, device and
 * loaded image, then each mapping_state. For `exit` and `error` it is only the mappings.
 */
#define FIELDS_state_begin(F, E) E(state_cause, cause) IDENTITY_FIELDS(F)
#define VALUES_state_cause(V) V(STATE, listener) V(STATE, fork) V(STATE, exit) V(STATE, error)
#define FIELDS_state_end(F, E)

/*
 * Defines the id that SITE and VARIABLE fields hold, before its first use; 0 is "unknown". For a
 * construct `name` is the function; for a variable it is the clause's expression, and the line is
 * its declaration. Where the compiler gave no line (API calls, code built without -g), `object` is
 * the binary and `offset` the return address, less the binary's load bias. `build` then tells that
 * binary from a later one of the same name: its build id or, without one, "mtime:" and its time.
 * For code of a host-device image, `image` is where that ELF file lies in the binary, and `offset`
 * is the sum of that and the code's address in the image.
 */
#define FIELDS_site(F, E) \
	F(U32, id) F(STRING, name) F(STRING, file) F(U32, line) F(U32, column) F(STRING, object) \
	F(HEX, offset) F(STRING, build) F(HEX, image)

/*
 * Follows the `site` event of a place that has callers, which repeats the fields of `bare`, the same
 * place without them. `frames` has the ids of the return addresses' sites, in decimal with a blank
 * after each. They go outwards from the call of the runtime itself, and end before libomp. An
 * address that recursion repeats is there once.
 */
#define FIELDS_site_stack(F, E) F(U32, id) F(SITE, bare) F(STRING, frames)

/*
 * The thread is dying of the signal: one event for each frame, innermost first. The last four fields
 * are as in `site`, and the first `offset` is one more than that of the interrupted instruction.
 * `of_construct` is true from the frame on that began the thread's construct. It is no step: what
 * the thread had under way still is.
 */
#define FIELDS_crash_frame(F, E) \
	F(I32, signal) F(BOOL, of_construct) F(STRING, object) F(HEX, offset) F(STRING, build) \
	F(HEX, image)

/*
 * A failure. When `fatal`, a state dump and abort() follow. `host` and `size` are the section at
 * fault, `mapping` the one that it conflicts with, `call` the driver call that failed.
 */
#define FIELDS_error(F, E) \
	E(error_kind, kind) F(BOOL, fatal) F(I32, device) F(SITE, site) F(VARIABLE, variable) \
	F(ENTRY, entry) F(HEX, host) F(BYTES, size) F(U64, mapping) F(STRING, call) \
	F(STRING, message)
#define VALUES_error_kind(V) \
	V(ERROR, overlap) V(ERROR, not_present) V(ERROR, bad_device) V(ERROR, no_device) \
	V(ERROR, out_of_memory) V(ERROR, driver) V(ERROR, requires_conflict) \
	V(ERROR, requires_unsupported) V(ERROR, missing_kernel) V(ERROR, closed_library) \
	V(ERROR, bad_image) V(ERROR, bad_argument) V(ERROR, bad_setting) V(ERROR, unsupported) \
	V(ERROR, shut_down)
/* clang-format on */

#endif
