#include "src/cli/launch/supervise.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/cli/command.h"
#include "src/cli/launch/program.h"
#include "src/cli/launch/signals.h"
#include "src/cli/message.h"
#include "src/lttng/processes.h"

/* As timeout(1) gives. */
#define EXIT_TIMED_OUT 124
/* After SIGTERM, before SIGKILL. */
#define GRACE_SECONDS 2
/* A second Ctrl-C within this time kills a program that took no notice of the first. */
#define INSIST_SECONDS 3
/* For the children that the program did not wait for. */
#define STRAGGLER_SECONDS 2
#define STRAGGLER_POLL_SECONDS 0.05
#define KEEPER_POLL_SECONDS 0.5

struct child {
	struct launch *launch;
	pid_t pid;
	pid_t keeper; /* It may be our child too, but is no part of the program. */
	gboolean ended;
	int wait_status;
	gboolean timed_out;
	gint64 insist_until;
	json_t *stop;	 /* The account of the last attempt to stop it, */
	int stop_signal; /* and the signal that was used. */
	sigset_t received;
	int late_signal; /* SIGINT, if that came after the program had ended; or 0. */
};

static void note_stop(struct child *child, const char *by, int number)
{
	g_autoptr(GArray) alive = process_descendants(getpid(), child->keeper);
	json_t *pids = json_pack("[i]", child->pid);

	for (unsigned int i = 0; i < alive->len; i++)
		if (g_array_index(alive, pid_t, i) != child->pid)
			json_array_append_new(pids, json_integer(g_array_index(alive, pid_t, i)));
	json_decref(child->stop);
	child->stop = json_pack("{ss so so}", "by", by, "time", side_now(), "pids", pids);
	child->stop_signal = number;
}

static void reap(struct child *child)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid == child->pid) {
			child->ended = TRUE;
			child->wait_status = status;
		}
	}
}

static void interrupt(struct child *child, gboolean from_terminal)
{
	gboolean insists = g_get_monotonic_time() < child->insist_until;

	child->insist_until = deadline_after(INSIST_SECONDS);
	note_stop(child, "interrupt", insists ? SIGKILL : SIGINT);
	if (from_terminal && !insists)
		return;
	launch_dump_state(child->launch);
	process_signal_descendants(child->keeper, child->stop_signal);
}

/* What the terminal sends has reached the whole process group already. */
static void pass_on(struct child *child, const siginfo_t *info)
{
	int number = info->si_signo;
	gboolean from_terminal =
		info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);

	sigaddset(&child->received, number);
	if (number == SIGINT) {
		interrupt(child, from_terminal);
		return;
	}
	if (!child->timed_out)
		note_stop(child, "signal", number);
	if (number == SIGTERM)
		launch_dump_state(child->launch);
	if (!from_terminal)
		kill(child->pid, number);
}

static void await_end(struct child *child, gint64 deadline)
{
	siginfo_t info;

	while (!child->ended && g_get_monotonic_time() < deadline) {
		const int number =
			signals_await(MIN(deadline, deadline_after(KEEPER_POLL_SECONDS)), &info);

		launch_revive_keeper(child->launch);
		if (number == SIGCHLD)
			reap(child);
		else if (number)
			pass_on(child, &info);
	}
}

static void time_out(struct child *child, double seconds)
{
	cli_say("stopping the program after %g s (--timeout)", seconds);
	child->timed_out = TRUE;
	launch_dump_state(child->launch);
	note_stop(child, "timeout", SIGTERM);
	json_object_set_new(child->stop, "seconds", json_real(seconds));
	process_signal_descendants(child->keeper, SIGTERM);
	await_end(child, deadline_after(GRACE_SECONDS));
	process_signal_descendants(child->keeper, SIGKILL);
	await_end(child, NO_DEADLINE);
}

static gboolean has_descendants(const struct child *child)
{
	g_autoptr(GArray) alive = process_descendants(getpid(), child->keeper);

	return alive->len > 0;
}

static void await_stragglers(struct child *child)
{
	gint64 deadline = deadline_after(STRAGGLER_SECONDS);

	while (!child->late_signal && has_descendants(child) && g_get_monotonic_time() < deadline)
		if (signals_await(deadline_after(STRAGGLER_POLL_SECONDS), NULL) == SIGINT)
			child->late_signal = SIGINT;
	reap(child);
}

/* A program may take a signal as an order to write a checkpoint, and end well much later. */
static gboolean was_stopped(const struct child *child)
{
	if (!child->stop || child->timed_out)
		return child->timed_out;
	return program_status(child->wait_status) == program_status(child->stop_signal) ||
	       g_get_monotonic_time() < child->insist_until;
}

static void note_end(const struct child *child, gboolean stopped)
{
	json_t *side_file = child->launch->side_file;
	int status = child->wait_status;

	if (WIFSIGNALED(status))
		json_object_update_new(side_file, json_pack("{si sb}", "signal", WTERMSIG(status),
							    "core_dumped", WCOREDUMP(status)));
	else
		json_object_set_new(side_file, "exit_status", json_integer(WEXITSTATUS(status)));
	if (stopped)
		json_object_set(side_file, "stopped", child->stop);
}

/* Whoever sent the signal learns from our death that it worked: a shell then ends its loop. */
static int signal_to_die_of(const struct child *child)
{
	const int number = WIFSIGNALED(child->wait_status) ? WTERMSIG(child->wait_status) : 0;

	if (!number || child->timed_out)
		return 0;
	if (number == SIGKILL && child->stop_signal == SIGKILL)
		return SIGINT;
	return sigismember(&child->received, number) == 1 ? number : 0;
}

struct run_end supervise(struct launch *launch, char *const *command, double timeout)
{
	/* So that the program's orphans stay our descendants. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	struct child child = {launch, fork(), .keeper = launch->keeper};

	if (child.pid < 0)
		return (struct run_end){
			cli_fail("cannot start '%s': %s", command[0], g_strerror(errno)), 0};
	if (child.pid == 0) {
		signals_release();
		_exit(program_exec(command));
	}
	sigemptyset(&child.received);
	launch_set_process(launch, child.pid);
	/* The program's status must come through even if nobody reads our messages any more. */
	(void)signal(SIGPIPE, SIG_IGN);
	await_end(&child, deadline_after(timeout));
	if (!child.ended)
		time_out(&child, timeout);
	note_end(&child, was_stopped(&child));
	json_decref(child.stop);
	await_stragglers(&child);
	return (struct run_end){
		program_status(child.wait_status)
			?: child.timed_out ? EXIT_TIMED_OUT
					   : 0,
		child.late_signal ?: signal_to_die_of(&child),
	};
}
