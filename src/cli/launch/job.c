#include "src/cli/launch/job.h"

#include <string.h>
#include <unistd.h>

#include "src/lttng/processes.h"
#include "tracepoints/launchers.h"

#define LAUNCHERS_END (launchers + G_N_ELEMENTS(launchers))
/* What Slurm's own PMIx plugin names its jobs. */
#define SLURM_NAMESPACE "slurm.pmix."
#define HYDRA_PORT_OPTION "--control-port"

/* -1 unless the variable holds one. */
static int read_number(const char *variable)
{
	guint64 value;

	if (!variable ||
	    !g_ascii_string_to_unsigned(g_getenv(variable) ?: "", 10, 0, G_MAXINT, &value, NULL))
		return -1;
	return (int)value;
}

static char *name_by_launcher(const struct launcher *launcher)
{
	const char *first = launcher->job[0] ? g_getenv(launcher->job[0]) : NULL;
	const char *second = launcher->job[1] ? g_getenv(launcher->job[1]) : NULL;

	if (!first || (launcher->job[1] && !second))
		return NULL;
	return g_strjoin(".", first, second, NULL);
}

/* MPICH's mpiexec names a job in no variable, but tells its proxy on each host where it listens. */
static char *name_by_hydra(void)
{
	for (pid_t pid = getppid(); pid > 1; pid = process_parent(pid)) {
		gsize size = 0;
		g_autofree char *words = process_read(pid, "cmdline", &size);
		const char *option =
			words ? memmem(words, size, HYDRA_PORT_OPTION, sizeof(HYDRA_PORT_OPTION))
			      : NULL;

		if (option)
			return g_strdup(option + sizeof(HYDRA_PORT_OPTION));
	}
	return NULL;
}

static char *find_name(const struct launcher *launcher)
{
	char *name = NULL;

	for (; !name && launcher < LAUNCHERS_END; launcher++)
		name = name_by_launcher(launcher);
	return name ?: name_by_hydra() ?: g_strdup("job");
}

/* A Slurm batch script has a rank but no step. And srun knows more than the PMIx that it offers. */
static gboolean tells_enough(const struct launcher *launcher)
{
	const int rank = read_number(launcher->rank);

	if (launcher->ranks)
		return rank >= 0 && rank < read_number(launcher->ranks);
	return rank >= 0 && !(g_str_has_prefix(g_getenv(launcher->job[0]) ?: "", SLURM_NAMESPACE) &&
			      g_getenv("SLURM_STEP_NUM_TASKS"));
}

struct job job_from_environment(void)
{
	for (const struct launcher *launcher = launchers; launcher < LAUNCHERS_END; launcher++) {
		if (!tells_enough(launcher))
			continue;

		const int ranks = launcher->ranks ? read_number(launcher->ranks) : RANKS_UNKNOWN;

		if (ranks == 1)
			break;
		return (struct job){read_number(launcher->rank), ranks, find_name(launcher)};
	}
	return (struct job){0};
}
