/* How each process ended, from its last events and what its launcher saw. */
#include "analysis/model/internal.h"

#include <signal.h>

#define SHELL_SIGNAL_BASE 128

/* How well a launch fits a process; 0 for not at all. */
static int launch_fit(const struct launch *launch, const struct process *process)
{
	const struct recording_info *info = process->recording->info;

	if (info ? !g_str_equal(launch->recording, info->name)
		 : !g_str_equal(launch->host, process->host))
		return 0;
	if (launch->pid == process->pid)
		return 3;
	if (launch->rank >= 0 && process->rank >= 0)
		return launch->rank == process->rank ? 2 : 0;
	return !launch->is_attach;
}

static const struct launch *find_launch(const struct process *process)
{
	const GPtrArray *launches = process->run->launches;
	const struct launch *best = NULL;
	int best_fit = 0;

	FOR_EACH(const struct launch, launch, launches) {
		const int fit = launch_fit(launch, process);

		if (fit > best_fit) {
			best = launch;
			best_fit = fit;
		}
	}
	return best;
}

static bool is_launched_child(const struct process *process)
{
	return process->launch->pid == process->pid && !process->is_replaced;
}

static bool was_stopped(const struct process *process)
{
	const struct launch *launch = process->launch;

	if (!launch->stop || process->is_replaced ||
	    (process->end_time && process->end_time < launch->stop_time))
		return false;
	FOR_EACH_ITEM(const uint32_t, pid, launch->stopped_pids)
		if (*pid == process->pid)
			return true;
	return is_launched_child(process);
}

static void find_ending(struct process *process)
{
	process->launch = find_launch(process);
	if (!process->launch)
		return;
	if (is_launched_child(process) && process->launch->has_ended && !process->launch->signal)
		process->exit_status = process->launch->exit_status;
	if (is_launched_child(process))
		process->signal = process->launch->signal;
	else
		process->signal = process->crash.signal;
	if (process->ending == ENDING_FATAL_ERROR)
		return;
	if (was_stopped(process))
		process->ending = ENDING_STOPPED;
	else if (process->signal)
		process->ending = ENDING_SIGNAL;
}

/* A script's last program ends it; a job's other ranks go on until they are killed. */
static bool is_likelier_killed(const struct process *process, const struct process *other)
{
	if (!other)
		return true;
	if (process_is_in_construct(process) != process_is_in_construct(other))
		return process_is_in_construct(process);
	return (process->last_time > other->last_time) == (process->rank < 0);
}

/* The processes behind a wrapper that its fate may be about. */
struct candidates {
	struct process *likeliest;
	unsigned count;
	bool is_explained, has_normal_end;
};

/* A forked child often leaves by _exit, so it must be caught in a construct. */
static bool is_candidate(const struct process *process)
{
	return process->ending == ENDING_UNKNOWN &&
	       process_lifecycle_is_whole_since(process, process->last_time) &&
	       (!process->forked_from || process_is_in_construct(process));
}

static struct candidates find_candidates(const struct run *run, const struct launch *launch)
{
	struct candidates candidates = {0};

	FOR_EACH(struct process, process, run->processes) {
		if (process->launch != launch || process->is_replaced)
			continue;
		candidates.is_explained |=
			is_launched_child(process) || process->ending > ENDING_NORMAL;
		candidates.has_normal_end |= process->ending == ENDING_NORMAL;
		candidates.count += is_candidate(process);
		if (is_candidate(process) && is_likelier_killed(process, candidates.likeliest))
			candidates.likeliest = process;
	}
	return candidates;
}

static bool is_crash_signal(int number)
{
	return number == SIGILL || number == SIGABRT || number == SIGBUS || number == SIGFPE ||
	       number == SIGKILL || number == SIGSEGV;
}

/* MPICH's mpiexec exits with the bare number, as it also does for exit or MPI_Abort with it. */
static int signal_in_status(int status, const struct candidates *candidates)
{
	if (status > SHELL_SIGNAL_BASE && status < SHELL_SIGNAL_BASE + NSIG)
		return status - SHELL_SIGNAL_BASE;
	if (candidates->likeliest->rank >= 0 && !candidates->has_normal_end &&
	    is_crash_signal(status))
		return status;
	return 0;
}

static void infer_signal(const struct candidates *candidates, int status)
{
	struct process *killed = candidates->likeliest;
	const int signal = signal_in_status(status, candidates);

	if (!signal)
		return;
	if (signal == status)
		report_add_hint(
			killed->run->model->report,
			"mpiexec exits with %d both for signal %d and for MPI_Abort with that code; its own message tells which it was.",
			status, signal);
	killed->signal_is_doubtful = signal == status && !process_is_in_construct(killed);
	killed->ending = ENDING_SIGNAL;
	killed->signal = signal;
	killed->signal_is_inferred = true;
	if (candidates->count > 1)
		report_add_hint(
			killed->run->model->report,
			"Of %u processes that have no end in the trace, %s is only the likeliest to have died first. To be sure, put offtrace run inside the wrapper: mpiexec offtrace run -o DIR -- PROGRAM.",
			candidates->count, killed->label);
}

static void infer_from_wrapper(const struct run *run, const struct launch *launch)
{
	if (!launch->stop && !launch->exit_status)
		return;

	const struct candidates candidates = find_candidates(run, launch);

	if (candidates.is_explained || !candidates.likeliest)
		return;
	/* Ctrl-C reaches the whole group, and can end it before the launcher lists it. */
	if (launch->stop == STOP_INTERRUPT)
		candidates.likeliest->ending = ENDING_STOPPED;
	else if (!launch->stop)
		infer_signal(&candidates, launch->exit_status);
}

void processes_find_endings(const struct run *run)
{
	FOR_EACH(struct process, process, run->processes)
		find_ending(process);
	FOR_EACH(const struct launch, launch, run->launches)
		infer_from_wrapper(run, launch);
}
