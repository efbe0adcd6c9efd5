#include "analysis/checks/postmortem/final_state.h"
#include "analysis/model/coverage.h"

#include <signal.h>

#include <string.h>

uint64_t state_end_time(const struct final_state *state)
{
	const struct process *process = state->process;
	const struct launch *launch = process->launch;

	if (process->ending == ENDING_STOPPED)
		return MAX(launch->stop_time, process->last_time);
	if (process->ending == ENDING_SIGNAL)
		return MAX(launch->end_time, process->last_time);
	return process->ending == ENDING_UNKNOWN ? process->recording->last_time
						 : process->last_time;
}

#define NAMED(signal) [SIG##signal] = #signal

/* Of those that end a process; else NULL. glibc 2.28 has no sigabbrev_np. */
static const char *signal_name(int number)
{
	static const char *const names[NSIG] = {
		NAMED(HUP),  NAMED(INT),  NAMED(QUIT), NAMED(ILL),  NAMED(TRAP), NAMED(ABRT),
		NAMED(BUS),  NAMED(FPE),  NAMED(KILL), NAMED(USR1), NAMED(SEGV), NAMED(USR2),
		NAMED(PIPE), NAMED(ALRM), NAMED(TERM), NAMED(XCPU), NAMED(XFSZ), NAMED(VTALRM),
		NAMED(PROF), NAMED(IO),	  NAMED(PWR),  NAMED(SYS),
	};

	return number > 0 && number < NSIG ? names[number] : NULL;
}

static char *describe_signal(const struct process *process)
{
	const char *name = signal_name(process->signal);
	const char *source = process->signal_is_inferred ? ", going by its wrapper's status" : "";
	const char *verb = process->signal_is_doubtful ? "may have died" : "died";

	if (!name)
		return g_strdup_printf("%s of signal %d%s", verb, process->signal, source);
	return g_strdup_printf("%s of SIG%s (%s%s)", verb, name, g_strsignal(process->signal),
			       source);
}

const char *state_ending(const struct final_state *state)
{
	const struct process *process = state->process;
	g_autofree char *death = NULL;

	switch (process->ending) {
	case ENDING_NORMAL:
		death = g_strdup_printf("exited with status %d", process->exit_status);
		return process->exit_status > 0 ? run_intern(process->run, death) : NORMAL_ENDING;
	case ENDING_FATAL_ERROR:
		return "was aborted by the runtime";
	case ENDING_STOPPED:
		return process->launch->stop == STOP_TIMEOUT ? "was stopped at its time limit"
							     : "was interrupted";
	case ENDING_SIGNAL:
		death = describe_signal(process);
		return run_intern(process->run, death);
	default:
		return "has no end in the trace (_exit, exec, an unseen death, or still running)";
	}
}
