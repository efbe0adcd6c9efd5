/*
 * Teams and parallel regions. The teams of a kernel run one after the other, each with all its
 * threads: flang adds a team's share of a reduction to the result with no lock among teams.
 *
 * The three omp_ functions must stay in the file of __kmpc_target_init. The linker has met
 * libomp's by the time that it reads this archive, so it would not fetch a file for their sake.
 */
#include <stdlib.h>

#include "src/flang/device_library.h"
#include "src/flang/run_teams.h"

#define IDENT_KMPC 0x2
#define RUNS_THE_REGION (-1)

struct team {
	int number, count;
	int thread_limit; /* Or 0. */
};

struct parallel_region {
	const struct team *team;
	void (*outlined)(void);
	void **arguments;
	int64_t count;
};

void call_outlined(int32_t *thread, int32_t *bound_thread, void (*outlined)(void), void **arguments,
		   int64_t count);

static const struct ident nowhere = {.flags = IDENT_KMPC, .source = ";unknown;unknown;0;0;;"};

/* NULL in a kernel of clang's, whose teams are libomp's, and under another offload runtime. */
static _Thread_local const struct team *own_team;

__attribute__((visibility("protected"))) run_teams_function offtrace_flang_run_teams;

void offtrace_flang_run_teams(uint32_t count, uint32_t thread_limit, void (*kernel)(void *context),
			      void *context)
{
	const struct team *outer = own_team;
	struct team team = {.count = (int)count ?: omp_get_max_teams() ?: 1,
			    .thread_limit = (int)thread_limit ?: omp_get_teams_thread_limit()};

	own_team = &team;
	for (; team.number < team.count; team.number++)
		kernel(context);
	own_team = outer;
}

/* libomp's own always says yes. */
int omp_is_initial_device(void)
{
	return 0;
}

int omp_get_num_teams(void)
{
	return own_team ? own_team->count : omp_get_num_teams_();
}

int omp_get_team_num(void)
{
	return own_team ? own_team->number : omp_get_team_num_();
}

int omp_get_thread_limit(void)
{
	return own_team && own_team->thread_limit ? own_team->thread_limit
						  : omp_get_thread_limit_();
}

/*
 * The thread may belong to a team of the host's, as it always does with nowait. The kernel's
 * barriers, reductions and loops must not bind to that team, so it gets one of its own.
 */
int32_t __kmpc_target_init(const void *kernel_environment, const void *launch_environment)
{
	(void)kernel_environment;
	(void)launch_environment;
	if (omp_get_level())
		__kmpc_serialized_parallel(&nowhere, __kmpc_global_thread_num(&nowhere));
	return RUNS_THE_REGION;
}

void __kmpc_target_deinit(void)
{
	if (omp_get_level())
		__kmpc_end_serialized_parallel(&nowhere, __kmpc_global_thread_num(&nowhere));
}

static void run_thread(int32_t *thread, int32_t *bound_thread, void *argument)
{
	const struct parallel_region *region = argument;
	const struct team *outer = own_team;

	own_team = region->team;
	call_outlined(thread, bound_thread, region->outlined, region->arguments, region->count);
	/* Tasks that are left would otherwise run at the join, when the team is forgotten. */
	if (own_team && own_team->count > 1)
		__kmpc_barrier(&nowhere, *thread);
	own_team = outer;
}

/* Returns 0 to leave the choice to libomp. */
static int32_t threads_to_fork(int32_t requested)
{
	const int limit = own_team ? own_team->thread_limit : 0;

	if (limit && (requested > 0 ? requested : omp_get_max_threads()) > limit)
		return limit;
	return requested > 0 ? requested : 0;
}

/* Flang has told libomp the binding already, and only a GPU's workers need the wrapper. */
void __kmpc_parallel_51(PARALLEL_PARAMETERS)
{
	struct parallel_region region = {own_team, outlined, arguments, count};
	const int32_t forked = condition ? threads_to_fork(threads) : 1;

	(void)binding;
	(void)wrapper;
	if (forked)
		__kmpc_push_num_threads(location, thread, forked);
	__kmpc_fork_call(location, 1, run_thread, &region);
}

void __kmpc_parallel_60(PARALLEL_PARAMETERS, int32_t is_strict)
{
	(void)is_strict;
	__kmpc_parallel_51(location, thread, condition, threads, binding, outlined, wrapper,
			   arguments, count);
}

void __kmpc_get_shared_variables(void ***arguments)
{
	(void)arguments;
	abort();
}

void *__kmpc_alloc_shared(size_t size)
{
	return malloc(size);
}

void __kmpc_free_shared(void *block, size_t size)
{
	(void)size;
	free(block);
}
