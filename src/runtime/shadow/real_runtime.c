#include "src/runtime/shadow/real_runtime.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/loaded_object.h"

/* The linker defines these. NOLINTBEGIN(bugprone-reserved-identifier) */
extern struct real_function __start_real_functions[] __attribute__((visibility("hidden")));
extern struct real_function __stop_real_functions[] __attribute__((visibility("hidden")));
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier) */

struct runtime {
	void *handle;
	struct loaded_object object;
	const char *file; /* With its links resolved, which tells the version. */
	int (*count_devices)(void);
};

atomic_bool real_runtime_is_observed;
_Atomic enum observed_limit real_runtime_silence = LIMIT_no_callbacks;

static const struct runtime *_Atomic runtime;
static atomic_uint limits;

static void *open_holder(const void *address, int flags)
{
	Dl_info holder;

	return dladdr(address, &holder) ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD | flags)
					: NULL;
}

/* A library that was opened with RTLD_LOCAL keeps its runtime to itself. */
static void *find_for(const void *caller, const char *name)
{
	void *address = dlsym(RTLD_NEXT, name);
	void *library = address ? NULL : open_holder(caller, 0);

	if (!library)
		return address;
	address = dlsym(library, name);
	dlclose(library);
	return address;
}

void *real_runtime_look_up(struct real_function *function, const void *caller)
{
	const struct runtime *found = runtime;
	void *address = found ? dlsym(found->handle, function->name) : NULL;

	store_relaxed(&function->address, address);
	if (!address && caller)
		address = find_for(caller, function->name);
	dlerror(); /* The program must not find our failure there. */
	return address;
}

/* A later lookup could wait for a constructor that holds the loader's lock and waits in turn. */
static void look_up_all(void)
{
	for (struct real_function *each = __start_real_functions; each != __stop_real_functions;
	     each++)
		real_runtime_look_up(each, NULL);
}

void real_runtime_find(const void *caller)
{
	const void *entry = runtime ? NULL : find_for(caller, "__tgt_register_lib");

	if (!entry)
		return;

	struct runtime *found = must_allocate(1, sizeof(*found));

	found->handle = open_holder(entry, RTLD_NODELETE);
	found->object = loaded_object_at(entry);
	found->file = realpath(found->object.path, NULL) ?: found->object.path;
	found->count_devices = dlsym(found->handle, "omp_get_num_devices");
	runtime = found;
	real_runtime_is_observed = !dlsym(found->handle, "offtrace_set_phase");
	look_up_all();
}

bool real_runtime_records_itself(void)
{
	return runtime && !real_runtime_is_observed;
}

bool real_runtime_holds(const void *code)
{
	const struct runtime *found = runtime;

	return found && (uintptr_t)code >= found->object.begin &&
	       (uintptr_t)code < found->object.end;
}

bool is_wrappers_code(const void *code)
{
	return (const char *)code >= __ehdr_start && (const char *)code < __etext;
}

/* After a tail call of the runtime's, the caller is the wrapper that called that. */
bool real_runtime_observes(const void *caller)
{
	return load_relaxed(&real_runtime_is_observed) && !real_runtime_holds(caller) &&
	       !is_wrappers_code(caller);
}

int real_runtime_count_devices(void)
{
	return runtime->count_devices ? runtime->count_devices() : 0;
}

void real_runtime_admit(enum observed_limit limit)
{
	const unsigned bit = 1U << limit;

	if (!(load_relaxed(&limits) & bit) && !(atomic_fetch_or(&limits, bit) & bit))
		EMIT(observing, .runtime = runtime->file, .limit = limit);
}

void real_runtime_dump(void)
{
	for (unsigned rest = limits; rest; rest &= rest - 1)
		EMIT(observing, .runtime = runtime->file, .limit = __builtin_ctz(rest));
}
