/* The entry points of target regions, in each compiler's form. */
#include <stdlib.h>

#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/abi/kernel_arguments.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/mapping/region.h"

#define INLINE_ARGUMENTS 64

struct call {
	struct origin origin;
	int64_t device;
	const void *region_id;
	int32_t teams; /* -1 without a teams construct. */
	int32_t threads;
	bool nowait;
};

static COLD __attribute__((noreturn)) void refuse(const struct kernel_arguments *arguments)
{
	if (!kernel_version_is_known(arguments->version))
		failure_abort(
			FAILURE(ERROR_unsupported),
			"kernel argument version %u is not supported; build with clang 14 to 23",
			arguments->version);
	failure_abort(
		FAILURE(ERROR_unsupported),
		"CUDA-style launches (-foffload-via-llvm) are not supported; use LLVM's runtime for this program");
}

/* Clang 16 to 18 all say version 2, but only 18, whose images come bare, has the parameter. */
static inline bool has_environment(const struct entry *kernel, uint32_t version)
{
	return version == CLANG_19_VERSION ||
	       (version == 2 && kernel && !kernel->library->has_wrapped_images);
}

static inline void read_requested_geometry(struct offtrace_launch *launch, const struct call *call,
					   const struct kernel_arguments *arguments)
{
	launch->teams[0] = call->teams < 0 ? 1 : (uint32_t)call->teams;
	launch->threads[0] = call->threads < 0 ? 0 : (uint32_t)call->threads;
	launch->trip_count = arguments->trip_count;
	if (arguments->version < 2)
		return;
	for (size_t i = 1; i < LENGTH(launch->teams); i++) {
		launch->teams[i] = arguments->teams[i];
		launch->threads[i] = arguments->threads[i];
	}
	launch->shared_bytes = arguments->shared_bytes;
}

/* The runtimes of clang 14 and 15 gave a kernel null for a pointer that is not mapped. */
static inline void nullify_unmapped_pointers(struct construct *construct)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		if (!construct->items[i].size)
			construct->items[i].type |= MAP_NULLIFY;
	}
}

static inline void run_on_device(struct construct *construct, struct offtrace_launch *launch,
				 const struct kernel_arguments *arguments, struct item_store *store)
{
	const struct map_list list = kernel_map_list(arguments);
	uint64_t values[INLINE_ARGUMENTS];

	items_collect(store, construct, &list);
	if (arguments->version < 2)
		nullify_unmapped_pointers(construct);
	if (unlikely(load_relaxed(&block_records_exist)) && LISTENING(bad_address))
		bad_addresses_in_arguments(construct);
	launch->has_environment = has_environment(construct->kernel, arguments->version);
	launch->has_last_environment = arguments->version == CLANG_23_VERSION;
	launch->arguments = likely(list.count < INLINE_ARGUMENTS)
				    ? values
				    : must_allocate((size_t)list.count + 1, sizeof(*values));
	region_run(construct, launch);
	if (launch->arguments != values)
		free(launch->arguments);
	launch->arguments = NULL;
}

/* Returns 0 if a device ran the region; otherwise the program runs its host version. */
static int run(const struct call *call, const struct kernel_arguments *arguments)
{
	const uint64_t flags = kernel_flags(arguments);
	struct offtrace_launch launch = {0};
	struct item_store store;

	read_requested_geometry(&launch, call, arguments);

	struct construct construct = {.kind = CONSTRUCT_target,
				      .nowait = call->nowait || (flags & FLAG_NOWAIT),
				      .origin = call->origin,
				      .kernel = registry_find_kernel(call->region_id),
				      .teams = launch.teams[0]};

	if (!construct_begin(&construct, call->device))
		return !construct_end(&construct);
	if (unlikely(!kernel_version_is_known(arguments->version) || (flags & FLAG_CUDA_STYLE)))
		refuse(arguments);
	run_on_device(&construct, &launch, arguments, &store);

	const bool has_run = construct_end(&construct);

	items_free(&store);
	return !has_run;
}

EXPORT int __tgt_target_kernel(const struct location *location, int64_t device, int32_t teams,
			       int32_t threads, const void *region_id,
			       const struct kernel_arguments *arguments)
{
	return run(&(struct call){ORIGIN(location), device, region_id, teams, threads, false},
		   arguments);
}

/* The compiler has wrapped a nowait region in a task, and its dependences are never read. */
EXPORT int __tgt_target_kernel_nowait(const struct location *location, int64_t device,
				      int32_t teams, int32_t threads, const void *region_id,
				      const struct kernel_arguments *arguments)
{
	return run(&(struct call){ORIGIN(location), device, region_id, teams, threads, true},
		   arguments);
}

EXPORT void __kmpc_push_target_tripcount_mapper(const struct location *location, int64_t device,
						uint64_t trip_count)
{
	(void)location;
	(void)device;
	thread_self()->trip_count = trip_count;
}

EXPORT void __kmpc_push_target_tripcount(int64_t device, uint64_t trip_count)
{
	(void)device;
	thread_self()->trip_count = trip_count;
}

static int run_version_0(const struct call *call, MAP_PARAMETERS, MAPPER_PARAMETERS)
{
	struct thread *thread = thread_self();
	const struct kernel_arguments arguments = {
		.count = count > 0 ? (uint32_t)count : 0,
		.bases = bases,
		.begins = begins,
		.sizes = sizes,
		.types = types,
		.names = names,
		.mappers = mappers,
		.trip_count = thread->trip_count,
	};

	thread->trip_count = 0;
	return run(call, &arguments);
}

/* The last parameters, and the teams and threads that they come to. */
#define DEFINE_FORM(name, nowait, teams, threads, ...) \
	EXPORT int name##_mapper(const struct location *location, int64_t device, \
				 const void *region_id, MAP_PARAMETERS, MAPPER_PARAMETERS, \
				 ##__VA_ARGS__) \
	{ \
		const struct call call = {ORIGIN(location), device, region_id, teams, \
					  threads,	    nowait}; \
\
		return run_version_0(&call, count, bases, begins, sizes, types, names, mappers); \
	} \
	EXPORT int name(int64_t device, const void *region_id, MAP_PARAMETERS, ##__VA_ARGS__) \
	{ \
		const struct call call = {CALLER, device, region_id, teams, threads, nowait}; \
\
		return run_version_0(&call, count, bases, begins, sizes, types, NULL, NULL); \
	}

DEFINE_FORM(__tgt_target, false, -1, 0)
DEFINE_FORM(__tgt_target_nowait, true, -1, 0)
DEFINE_FORM(__tgt_target_teams, false, teams, threads, int32_t teams, int32_t threads)
DEFINE_FORM(__tgt_target_teams_nowait, true, teams, threads, int32_t teams, int32_t threads)
