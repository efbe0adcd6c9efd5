/*
 * A kernel of flang's is the work of one team, as on a GPU. An image that has offtrace's device
 * library exports this function, and the host device launches such kernels through it.
 */
#ifndef OFFTRACE_FLANG_RUN_TEAMS_H
#define OFFTRACE_FLANG_RUN_TEAMS_H

#include <stdint.h>

#define RUN_TEAMS_SYMBOL "offtrace_flang_run_teams"

/* Calls `kernel(context)` once for each team. A count or a limit is 0 if no clause gives one. */
typedef void run_teams_function(uint32_t count, uint32_t thread_limit,
				void (*kernel)(void *context), void *context);

#endif
