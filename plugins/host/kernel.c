/* A host kernel is a plain function of integer parameters. It asks libomp for its own threads. */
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
		ffi_call(&signature, FFI_FN(launch->kernel), NULL, values);
	free(types);
	free(values);
	return is_ready || host_fail(error, "libffi cannot pass %u arguments", count);
}

bool host_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		 struct offtrace_launch *launch, struct offtrace_error *error)
{
	const uint64_t *values = launch->arguments;
	const uint32_t count = launch->argument_count;

	(void)device;
	(void)queue;
	if (count <= IN_REGISTERS)
		((short_kernel *)launch->kernel)(SIX(VALUE, 0));
	else if (count <= DIRECT)
		((long_kernel *)launch->kernel)(SIX(VALUE, 0), SIX(VALUE, 6), FOUR(VALUE, 12));
	else
		return call_with_libffi(launch, error);
	return true;
}
