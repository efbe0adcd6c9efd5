/* What the device library uses of libomp. The build has no omp.h, which comes with a compiler. */
#ifndef OFFTRACE_FLANG_KMPC_H
#define OFFTRACE_FLANG_KMPC_H

#include <stdint.h>

struct ident {
	int32_t reserved_1, flags, reserved_2, reserved_3;
	const char *source;
};

typedef void microtask(int32_t *thread, int32_t *bound_thread, void *argument);

int32_t __kmpc_global_thread_num(const struct ident *location);
void __kmpc_push_num_threads(const struct ident *location, int32_t thread, int32_t count);
void __kmpc_fork_call(const struct ident *location, int32_t count, microtask *task, ...);
void __kmpc_serialized_parallel(const struct ident *location, int32_t thread);
void __kmpc_end_serialized_parallel(const struct ident *location, int32_t thread);
void __kmpc_barrier(const struct ident *location, int32_t thread);

int omp_get_level(void);
int omp_get_max_teams(void);
int omp_get_max_threads(void);
int omp_get_teams_thread_limit(void);
int omp_get_thread_num(void);

/* Their Fortran names reach libomp's own functions, where the C names reach the library's. */
int omp_get_num_teams_(void);
int omp_get_team_num_(void);
int omp_get_thread_limit_(void);

#endif
