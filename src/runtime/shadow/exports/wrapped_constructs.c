/*
 * The entry points of constructs, in each compiler's form. Each passes its arguments on unchanged.
 */
#include "src/runtime/abi/kernel_arguments.h"
#include "src/runtime/shadow/observed_call.h"
#include "src/runtime/shadow/real_runtime.h"

/* Some compilers do not pass these, and no runtime reads them. */
#define DEPEND_PARAMETERS , int32_t depend_count, void *depends, int32_t other_count, void *others
#define DEPEND_ARGUMENTS , depend_count, depends, other_count, others
#define MAP_ARGUMENTS count, bases, begins, sizes, types

#define OBSERVE_DATA(construct_kind, is_nowait, where, list, real_call) \
	struct observed_call call = {.construct = {.kind = (construct_kind), \
						   .nowait = (is_nowait), \
						   .origin = (where)}}; \
	struct call_room room; \
	const bool is_observed = real_runtime_observes(__builtin_return_address(0)); \
\
	if (is_observed) \
		call_begin(&call, device, &room, &(list)); \
	real_call; \
	if (is_observed) \
	call_end(&call, OUTCOME_done)

#define WRAP_DATA(name, kind, nowait, MORE) \
	EXPORT void name##_mapper(const struct location *location, int64_t device, MAP_PARAMETERS, \
				  MAPPER_PARAMETERS MORE##_PARAMETERS) \
	{ \
		OBSERVE_DATA(kind, nowait, ORIGIN(location), MAP_LIST(names, mappers), \
			     REAL(name##_mapper)(location, device, MAP_ARGUMENTS, names, \
						 mappers MORE##_ARGUMENTS)); \
	} \
	EXPORT void name(int64_t device, MAP_PARAMETERS MORE##_PARAMETERS) \
	{ \
		OBSERVE_DATA(kind, nowait, CALLER, MAP_LIST(NULL, NULL), \
			     REAL(name)(device, MAP_ARGUMENTS MORE##_ARGUMENTS)); \
	}

#define NO_PARAMETERS
#define NO_ARGUMENTS

WRAP_DATA(__tgt_target_data_begin, CONSTRUCT_enter_data, false, NO)
WRAP_DATA(__tgt_target_data_begin_nowait, CONSTRUCT_enter_data, true, DEPEND)
WRAP_DATA(__tgt_target_data_end, CONSTRUCT_exit_data, false, NO)
WRAP_DATA(__tgt_target_data_end_nowait, CONSTRUCT_exit_data, true, DEPEND)
WRAP_DATA(__tgt_target_data_update, CONSTRUCT_update, false, NO)
WRAP_DATA(__tgt_target_data_update_nowait, CONSTRUCT_update, true, DEPEND)

/* A result other than 0 makes the program run its host version. */
#define OBSERVE_REGION(is_nowait, where, list, real_call) \
	if (!real_runtime_observes(__builtin_return_address(0))) \
		return real_call; \
\
	struct observed_call call = {.construct = {.kind = CONSTRUCT_target, \
						   .nowait = (is_nowait), \
						   .origin = (where), \
						   .kernel = registry_find_kernel(region_id)}}; \
	const struct map_list map_list = (list); \
	struct call_room room; \
\
	call_begin(&call, device, &room, &map_list); \
\
	const int result = real_call; \
\
	call_end(&call, result ? OUTCOME_no_image : OUTCOME_done); \
	return result

static struct map_list items_of(const struct kernel_arguments *arguments)
{
	if (kernel_version_is_known(arguments->version))
		return kernel_map_list(arguments);
	real_runtime_admit(LIMIT_unknown_compiler);
	return (struct map_list){0};
}

#define WRAP_KERNEL(name, nowait, MORE) \
	EXPORT int name(const struct location *location, int64_t device, int32_t teams, \
			int32_t threads, const void *region_id, \
			const struct kernel_arguments *arguments MORE##_PARAMETERS) \
	{ \
		OBSERVE_REGION((nowait) || (kernel_flags(arguments) & FLAG_NOWAIT), \
			       ORIGIN(location), items_of(arguments), \
			       REAL(name)(location, device, teams, threads, region_id, \
					  arguments MORE##_ARGUMENTS)); \
	}

WRAP_KERNEL(__tgt_target_kernel, false, NO)
WRAP_KERNEL(__tgt_target_kernel_nowait, true, DEPEND)

#define TEAMS_PARAMETERS , int32_t teams, int32_t threads
#define TEAMS_ARGUMENTS , teams, threads

/* Clang 14's. */
#define WRAP_REGION(name, nowait, GEOMETRY, MORE) \
	EXPORT int name##_mapper(const struct location *location, int64_t device, \
				 const void *region_id, MAP_PARAMETERS, \
				 MAPPER_PARAMETERS GEOMETRY##_PARAMETERS MORE##_PARAMETERS) \
	{ \
		OBSERVE_REGION( \
			nowait, ORIGIN(location), MAP_LIST(names, mappers), \
			REAL(name##_mapper)(location, device, region_id, MAP_ARGUMENTS, names, \
					    mappers GEOMETRY##_ARGUMENTS MORE##_ARGUMENTS)); \
	} \
	EXPORT int name(int64_t device, const void *region_id, \
			MAP_PARAMETERS GEOMETRY##_PARAMETERS MORE##_PARAMETERS) \
	{ \
		OBSERVE_REGION(nowait, CALLER, MAP_LIST(NULL, NULL), \
			       REAL(name)(device, region_id, \
					  MAP_ARGUMENTS GEOMETRY##_ARGUMENTS MORE##_ARGUMENTS)); \
	}

WRAP_REGION(__tgt_target, false, NO, NO)
WRAP_REGION(__tgt_target_nowait, true, NO, DEPEND)
WRAP_REGION(__tgt_target_teams, false, TEAMS, NO)
WRAP_REGION(__tgt_target_teams_nowait, true, TEAMS, DEPEND)

/* Each mapper runs for the shadow first, and then as often as the real runtime likes. */
EXPORT void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size,
					int64_t type, const char *name)
{
	if (current_call && handle == current_call->store)
		items_push_component(handle, base, begin, size, type, name);
	else
		REAL(__tgt_push_mapper_component)(handle, base, begin, size, type, name);
}

EXPORT int64_t __tgt_mapper_num_components(void *handle)
{
	if (current_call && handle == current_call->store)
		return items_count_components(handle);
	return REAL(__tgt_mapper_num_components)(handle);
}
