#include "src/cli/record/job.h"

#include <glib.h>
#include <unistd.h>

static int read_number(const char *variable)
{
	guint64 value;

	if (!g_ascii_string_to_unsigned(g_getenv(variable) ?: "", 10, 0, G_MAXINT, &value, NULL))
		return -1;
	return (int)value;
}

struct job job_from_environment(void)
{
	/* Slurm is last, as mpiexec may run under it. A batch script has a rank but no step. */
	static const char *const variables[][2] = {
		{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
		{"PMI_RANK", "PMI_SIZE"},
		{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
		struct job job = {read_number(variables[i][0]), read_number(variables[i][1])};

		if (job.rank >= 0 && job.rank < job.ranks)
			return job.ranks > 1 ? job : (struct job){0};
	}
	return (struct job){0};
}

char *job_name(void)
{
	const char *slurm_job = g_getenv("SLURM_JOB_ID");
	const char *slurm_step = g_getenv("SLURM_STEP_ID");
	const char *pmix = g_getenv("PMIX_NAMESPACE");

	if (slurm_job && slurm_step)
		return g_strdup_printf("%s.%s", slurm_job, slurm_step);
	return pmix ? g_strdup(pmix) : g_strdup_printf("%d", getppid());
}
