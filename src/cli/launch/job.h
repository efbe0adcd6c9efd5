/* This launcher's place in a parallel job, from what mpiexec or srun put in its environment. */
#ifndef OFFTRACE_CLI_LAUNCH_JOB_H
#define OFFTRACE_CLI_LAUNCH_JOB_H

#include "src/trace/folder.h"

/* The caller frees its name. */
struct job job_from_environment(void);

#endif
