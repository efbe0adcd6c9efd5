#include "src/check/exact/waits.h"

#include <alloca.h>
#include <dlfcn.h>
#include <ffi.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

/* All the arguments travel as words, so one type serves each call. */
typedef uintptr_t word;
#define PARAMETERS \
	word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
		word l
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l
typedef word libomp_call(PARAMETERS);

#define FORK_PARAMETERS 3

static const struct wait_listener *_Atomic listener;

void offtrace_listen_to_waits(const struct wait_listener *new_listener)
{
	listener = new_listener;
}

/* A library that was opened privately keeps its libomp to itself. */
static void *find_in_libomp(void *_Atomic *found, const char *name)
{
	static const char *const libraries[] = {"libomp.so.5", "libomp.so", "libiomp5.so", NULL};
	void *function = dlsym(RTLD_NEXT, name);

	for (const char *const *library = libraries; *library && !function; library++) {
		void *handle = dlopen(*library, RTLD_LAZY | RTLD_NOLOAD);

		function = handle ? dlsym(handle, name) : NULL;
	}
	/* The program was linked with a libomp that has it. */
	if (!function)
		abort();
	*found = function;
	return function;
}

#define LIBOMP(type, name) \
	({ \
		static void *_Atomic found; \
		(__typeof__(type) *)(found ?: find_in_libomp(&found, name)); \
	})

static void after_wait(bool is_for_dependences)
{
	if (listener)
		listener->after_wait(is_for_dependences);
}

#define WAIT_CALL(name) \
	EXPORT libomp_call wait_##name __asm__("__kmpc_" #name); \
	word wait_##name(PARAMETERS) \
	{ \
		const word result = LIBOMP(libomp_call, "__kmpc_" #name)(ARGUMENTS); \
\
		after_wait(strstr(#name, "_deps") != NULL); \
		return result; \
	}

WAIT_CALL(omp_taskwait)
WAIT_CALL(omp_taskwait_deps_51)
WAIT_CALL(omp_wait_deps)
WAIT_CALL(end_taskgroup)
WAIT_CALL(taskloop)
WAIT_CALL(taskloop_5)
WAIT_CALL(barrier)
WAIT_CALL(cancel_barrier)
WAIT_CALL(reduce)
WAIT_CALL(end_reduce)
WAIT_CALL(copyprivate)
WAIT_CALL(copyprivate_light)
WAIT_CALL(end_serialized_parallel)
WAIT_CALL(fork_call_if)

#define TASK_CALL(name, has_dependences) \
	EXPORT libomp_call start_##name __asm__("__kmpc_" #name); \
	word start_##name(PARAMETERS) \
	{ \
		const struct wait_listener *const heard_by = listener; \
\
		if (heard_by) \
			heard_by->before_task(has_dependences, \
					      LIBOMP(int(void), "omp_in_final")()); \
\
		const word result = LIBOMP(libomp_call, "__kmpc_" #name)(ARGUMENTS); \
\
		if (heard_by) \
			heard_by->after_task(); \
		return result; \
	}

TASK_CALL(omp_task, false)
TASK_CALL(omp_task_with_deps, true)

/* A parallel region's shared variables follow its function, as any number of words. */
static void run_region(void *fork, const word first[FORK_PARAMETERS], int32_t count, va_list shared)
{
	const struct wait_listener *const heard_by =
		listener && !LIBOMP(int(void), "omp_get_level")() ? listener : NULL;
	const unsigned total = FORK_PARAMETERS + count;
	word *values = alloca(total * sizeof(*values));
	void **addresses = alloca(total * sizeof(*addresses));
	ffi_type **types = alloca(total * sizeof(ffi_type *));
	ffi_cif signature;

	for (unsigned index = 0; index < total; index++) {
		values[index] = index < FORK_PARAMETERS ? first[index] : va_arg(shared, word);
		addresses[index] = &values[index];
		types[index] = &ffi_type_pointer;
	}
	ffi_prep_cif_var(&signature, FFI_DEFAULT_ABI, FORK_PARAMETERS, total, &ffi_type_void,
			 types);
	if (heard_by)
		heard_by->around_outermost_region(true);
	ffi_call(&signature, FFI_FN(fork), NULL, addresses);
	after_wait(false);
	if (heard_by)
		heard_by->around_outermost_region(false);
}

#define FORK_CALL(name) \
	EXPORT void run_##name(word place, int32_t count, word function, \
			       ...) __asm__("__kmpc_" #name); \
	void run_##name(word place, int32_t count, word function, ...) \
	{ \
		va_list shared; \
\
		va_start(shared, function); \
		run_region(LIBOMP(void, "__kmpc_" #name), (const word[]){place, count, function}, \
			   count, shared); \
		va_end(shared); \
	}

FORK_CALL(fork_call)
FORK_CALL(fork_teams)
