#include "src/cli/launch/signals.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>

static sigset_t held;
static sigset_t inherited_mask;
static sighandler_t inherited_child_action;

void signals_hold(void)
{
	static const int numbers[] = {SIGHUP,  SIGINT,	SIGQUIT, SIGUSR1, SIGUSR2,
				      SIGALRM, SIGTERM, SIGXCPU, SIGCHLD};

	sigemptyset(&held);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		sigaddset(&held, numbers[i]);
	sigprocmask(SIG_BLOCK, &held, &inherited_mask);
	/* While it is ignored, a child leaves no status. */
	inherited_child_action = signal(SIGCHLD, SIG_DFL);
}

void signals_release(void)
{
	(void)signal(SIGCHLD, inherited_child_action);
	sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

void signals_die_of(int number)
{
	sigset_t only;

	(void)fflush(NULL);
	prctl(PR_SET_DUMPABLE, 0);
	sigemptyset(&only);
	sigaddset(&only, number);
	(void)signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	(void)raise(number);
}

int signals_await(gint64 deadline, siginfo_t *info)
{
	int number;

	do {
		gint64 left = deadline - g_get_monotonic_time();
		const struct timespec limit = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};

		number = left > 0 ? sigtimedwait(&held, info, &limit) : 0;
	} while (number < 0 && errno == EINTR);
	return MAX(number, 0);
}

gint64 deadline_after(double seconds)
{
	return seconds > 0 ? g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC)
			   : NO_DEADLINE;
}
