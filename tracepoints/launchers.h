/* The variables in which the launchers of parallel jobs tell a process its place. */
#ifndef OFFTRACE_LAUNCHERS_H
#define OFFTRACE_LAUNCHERS_H

#include <stddef.h>

struct launcher {
	const char *rank;
	const char *ranks;  /* NULL where it does not say. */
	const char *job[2]; /* Together, what all ranks of one launch agree on. Each may be NULL. */
};

/* One launcher may run under another, whose variables stay set. The inner ones come first. */
static const struct launcher launchers[] = {
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE"}},
	{"PMI_RANK", "PMI_SIZE", {NULL}},
	{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", {"MPIRUN_ID"}},
	{"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", {"PMIX_NAMESPACE"}},
	{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
	{"PALS_RANKID", NULL, {"PALS_APID"}},
	{"ALPS_APP_PE", NULL, {"ALPS_APP_ID"}},
	{"PMIX_RANK", NULL, {"PMIX_NAMESPACE"}},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

#endif
