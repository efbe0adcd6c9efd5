/* How each process ended, from its last events and what its launcher saw. */
#include "analysis/model/internal.h"

#include <signal.h>

#define SHELL_SIGNAL_BASE 128

/* How well a launch fits a process; 0 for not at all. */
static int launch_fit(const struct launch *launch, const struct process *process)
{
	const struct recording_facts *facts = process->recording->facts;

	if (facts ? !g_str_equal(launch->recording, facts->name)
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

	for (unsigned i = 0; i < launches->len; i++) {
		const int fit = launch_fit(launches->pdata[i], process);

		if (fit > best_fit) {
			best = launches->pdata[i];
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
	for (unsigned i = 0; i < launch->stopped_pids->len; i++)
		if (g_array_index(launch->stopped_pids, uint32_t, i) == process->pid)
			return true;
	return is_launched_child(process);
}

static void settle(struct process *process)
{
	process->launch = find_launch(process);
	if (!process->launch)
		return;
	if (is_launched_child(process))
		process->signal = process->launch->signal;
	if (process->ending == ENDING_FATAL_ERROR)
		return;
	if (was_stopped(process))
		process->ending = ENDING_STOPPED;
	else if (process->signal)
		process->ending = ENDING_SIGNAL;
}

static bool is_in_construct(const struct process *process)
{
	for (unsigned i = 0; i < process->threads->len; i++)
		if (((const struct thread *)process->threads->pdata[i])->construct->is_open)
			return true;
	return false;
}

static bool is_likelier_victim(const struct process *process, const struct process *other)
{
	if (!other)
		return true;
	if (is_in_construct(process) != is_in_construct(other))
		return is_in_construct(process);
	return process->last_time > other->last_time;
}

/*
 * The process behind a wrapper that its fate is most likely about: one whose end is unknown. NULL
 * if the fate is explained already. A forked child often leaves by _exit, so it must be caught in
 * a construct.
 */
static struct process *find_victim(const struct run *run, const struct launch *launch)
{
	struct process *victim = NULL;

	for (unsigned i = 0; i < run->processes->len; i++) {
		struct process *process = run->processes->pdata[i];

		if (process->launch != launch || process->is_replaced)
			continue;
		if (is_launched_child(process) || process->ending > ENDING_NORMAL)
			return NULL;
		if (process->ending == ENDING_UNKNOWN &&
		    process_lifecycle_is_whole_since(process, process->last_time) &&
		    (!process->forked_from || is_in_construct(process)) &&
		    is_likelier_victim(process, victim))
			victim = process;
	}
	return victim;
}

static void infer_from_wrapper(const struct run *run, const struct launch *launch)
{
	const bool tells_signal = launch->exit_status > SHELL_SIGNAL_BASE &&
				  launch->exit_status < SHELL_SIGNAL_BASE + NSIG;
	struct process *victim = launch->stop || tells_signal ? find_victim(run, launch) : NULL;

	if (!victim)
		return;
	if (launch->stop) {
		/* Ctrl-C reaches the whole group, and can end it before the launcher lists it. */
		if (launch->stop == STOP_INTERRUPT)
			victim->ending = ENDING_STOPPED;
		return;
	}
	victim->ending = ENDING_SIGNAL;
	victim->signal = launch->exit_status - SHELL_SIGNAL_BASE;
	victim->signal_is_inferred = true;
}

void processes_settle_endings(const struct run *run)
{
	for (unsigned i = 0; i < run->processes->len; i++)
		settle(run->processes->pdata[i]);
	for (unsigned i = 0; i < run->launches->len; i++)
		infer_from_wrapper(run, run->launches->pdata[i]);
}
