/*
 * A host kernel is a plain function of integer parameters. It asks libomp for its own threads and,
 * unless it is flang's, for its teams.
 */
#include <alloca.h>
#include <ffi.h>
#include <stdlib.h>

#include "plugins/host/host.h"

/* On x86-64 the caller removes the arguments, so a function may be given more than it takes. */
#define IN_REGISTERS 6
#define DIRECT 16

#define SIX(each, at) \
	each(at), each((at) + 1), each((at) + 2), each((at) + 3), each((at) + 4), each((at) + 5)
#define FOUR(each, at) each(at), each((at) + 1), each((at) + 2), each((at) + 3)
#define TYPE(at) uint64_t
#define VALUE(at) ((at) < count ? values[at] : 0)

typedef void short_kernel(SIX(TYPE, 0));
typedef void long_kernel(SIX(TYPE, 0), SIX(TYPE, 6), FOUR(TYPE, 12));

static __attribute__((noinline)) bool call_with_libffi(const struct offtrace_launch *launch,
						       struct offtrace_error *error)
{
	const uint32_t count = launch->argument_count;
	ffi_type **types = calloc(count, sizeof(ffi_type *));
	void **values = calloc(count, sizeof(void *));
	ffi_cif signature;
	bool is_ready = types && values;

	for (uint32_t i = 0; is_ready && i < count; i++) {
		types[i] = &ffi_type_uint64;
		values[i] = &launch->arguments[i];
	}
	is_ready = is_ready && ffi_prep_cif(&signature, FFI_DEFAULT_ABI, count, &ffi_type_void,
					    types) == FFI_OK;
	if (is_ready)
		ffi_call(&signature, launch->kernel->code, NULL, values);
	free(types);
	free(values);
	return is_ready || host_fail(error, "libffi cannot pass %u arguments", count);
}

static __attribute__((noinline)) void call_with_slots(const struct offtrace_launch *launch)
{
	uint64_t **slots = alloca(launch->argument_count * sizeof(*slots));

	for (uint32_t i = 0; i < launch->argument_count; i++)
		slots[i] = &launch->arguments[i];
	((void (*)(uint64_t **))launch->kernel->code)(slots);
}

static inline bool call_kernel(const struct offtrace_launch *launch, struct offtrace_error *error)
{
	const uint64_t *values = launch->arguments;
	const uint32_t count = launch->argument_count;

	if (launch->has_last_environment && !launch->kernel->is_from_flang)
		call_with_slots(launch);
	else if (count <= IN_REGISTERS)
		((short_kernel *)launch->kernel->code)(SIX(VALUE, 0));
	else if (count <= DIRECT)
		((long_kernel *)launch->kernel->code)(SIX(VALUE, 0), SIX(VALUE, 6),
						      FOUR(VALUE, 12));
	else
		return call_with_libffi(launch, error);
	return true;
}

struct team_call {
	const struct offtrace_launch *launch;
	struct offtrace_error *error;
	bool has_failed;
};

static void run_team(void *context)
{
	struct team_call *call = context;

	call->has_failed = call->has_failed || !call_kernel(call->launch, call->error);
}

bool host_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		 struct offtrace_launch *launch, struct offtrace_error *error)
{
	(void)device;
	(void)queue;
	if (!launch->kernel->run_teams)
		return call_kernel(launch, error);

	struct team_call call = {launch, error, false};

	launch->kernel->run_teams(launch->teams[0], launch->threads[0], run_team, &call);
	return !call.has_failed;
}
