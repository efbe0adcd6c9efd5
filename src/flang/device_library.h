/*
 * Flang compiles a region for the host device as it does for a GPU, so it calls the GPU's device
 * library. These are those functions, built on libomp. All are hidden inside the device image.
 */
#ifndef OFFTRACE_FLANG_DEVICE_LIBRARY_H
#define OFFTRACE_FLANG_DEVICE_LIBRARY_H

#include <stddef.h>

#include "src/flang/kmpc.h"

int32_t __kmpc_target_init(const void *kernel_environment, const void *launch_environment);
void __kmpc_target_deinit(void);

#define PARALLEL_PARAMETERS \
	const struct ident *location, int32_t thread, int32_t condition, int32_t threads, \
		int32_t binding, void (*outlined)(void), void (*wrapper)(void), void **arguments, \
		int64_t count

/* Flang 22 and later call the second. */
void __kmpc_parallel_51(PARALLEL_PARAMETERS);
void __kmpc_parallel_60(PARALLEL_PARAMETERS, int32_t is_strict);

/* Only flang 23's `wrapper` calls this. That serves a GPU's idle threads, and never runs here. */
void __kmpc_get_shared_variables(void ***arguments);

/* Memory for a variable that the threads of a team share. */
void *__kmpc_alloc_shared(size_t size);
void __kmpc_free_shared(void *block, size_t size);

int omp_is_initial_device(void);
int omp_get_num_teams(void);
int omp_get_team_num(void);
int omp_get_thread_limit(void);

/*
 * A loop calls `body` with the numbers from 0 to below `trips`. A chunk size of 0 means that no
 * clause gives one. Flang 22 and later add a hint as the last parameter, which a CPU has no use
 * for.
 */
#define LOOP_PARAMETERS(type) \
	const struct ident *location, void (*body)(type index, void *argument), void *argument, \
		type trips

#define DECLARE_LOOPS(suffix, type) \
	void __kmpc_for_static_loop_##suffix(LOOP_PARAMETERS(type), type threads, \
					     type thread_chunk); \
	void __kmpc_distribute_static_loop_##suffix(LOOP_PARAMETERS(type), type team_chunk); \
	void __kmpc_distribute_for_static_loop_##suffix(LOOP_PARAMETERS(type), type threads, \
							type team_chunk, type thread_chunk);

#define FOR_EACH_LOOP_TYPE(each) \
	each(4, int32_t) each(4u, uint32_t) each(8, int64_t) each(8u, uint64_t)

FOR_EACH_LOOP_TYPE(DECLARE_LOOPS)

#endif
