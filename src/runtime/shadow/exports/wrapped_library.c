/* The calls by which a library comes and goes, and those of <offtrace.h>. */
#include <errno.h>

#include "src/runtime/abi/annotations.h"
#include "src/runtime/abi/registration.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/shadow/closed_globals.h"
#include "src/runtime/shadow/connection.h"
#include "src/runtime/shadow/failures.h"
#include "src/runtime/shadow/real_runtime.h"

#define MAY_START(caller, real_call) \
	do { \
		real_runtime_find(caller); \
		connection_await(true); \
		real_call; \
		connection_await(false); \
	} while (0)

static void take_in_shadow(void (*step)(void *argument), void *argument)
{
	const int program_errno = errno;
	struct event_error failure = {0};

	if (!real_runtime_is_observed)
		return;
	process_start();
	real_runtime_admit(LIMIT_none);
	if (!failures_guard(step, argument, &failure) && failure.kind == ERROR_unsupported)
		real_runtime_admit(LIMIT_unknown_compiler);
	failures_record_survived(&failure);
	errno = program_errno;
}

static void register_library(void *descriptor)
{
	registration_take(descriptor);
}

EXPORT void __tgt_register_lib(struct descriptor *descriptor)
{
	closed_globals_ask();
	MAY_START(descriptor, REAL(__tgt_register_lib)(descriptor));
	take_in_shadow(register_library, descriptor);
}

static void unregister_library(void *descriptor)
{
	closed_globals_note(descriptor);
	library_unregister(descriptor);
}

EXPORT void __tgt_unregister_lib(struct descriptor *descriptor)
{
	take_in_shadow(unregister_library, descriptor);
	REAL(__tgt_unregister_lib)(descriptor);
}

struct requires_call {
	uint32_t flags;
	struct origin origin;
};

static void note_requires(void *argument)
{
	const struct requires_call *call = argument;

	requires_note_call(call->flags, call->origin);
}

EXPORT void __tgt_register_requires(int64_t flags)
{
	MAY_START(__builtin_return_address(0), REAL(__tgt_register_requires)(flags));
	take_in_shadow(note_requires, &(struct requires_call){(uint32_t)flags, CALLER});
}

EXPORT void __tgt_rtl_init(void)
{
	MAY_START(__builtin_return_address(0), REAL(__tgt_rtl_init)());
}

EXPORT void offtrace_set_label(const void *address, const char *name)
{
	(real_runtime_records_itself() ? REAL(offtrace_set_label) : annotations_set_label)(address,
											   name);
}

EXPORT void offtrace_set_phase(const char *name, uint64_t range)
{
	(real_runtime_records_itself() ? REAL(offtrace_set_phase) : annotations_set_phase)(name,
											   range);
}
