#include "src/check/traps/signals_taken.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct taken {
	signal_handler *_Atomic handler;
	struct sigaction program_action;
} taken[NSIG];

static int set_real_action(int number, const struct sigaction *action, struct sigaction *previous)
{
	return (preload ? preload->sigaction : sigaction)(number, action, previous);
}

static void set_real_mask(const sigset_t *mask, sigset_t *previous)
{
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, mask, previous, NSIG / 8);
}

static void take_default_action(int number, const siginfo_t *info, bool is_ignored)
{
	const bool is_fault = info->si_code > 0;

	if (number == SIGURG || (is_ignored && !is_fault))
		return;
	set_real_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	/* A real fault comes again by itself, and so leaves a true core dump. */
	if (number != SIGSEGV || !is_fault)
		raise(number);
}

static void pass_on(int number, siginfo_t *info, ucontext_t *context)
{
	const struct sigaction action = taken[number].program_action;
	sigset_t mask;

	if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
		take_default_action(number, info, action.sa_handler == SIG_IGN);
		return;
	}
	if (action.sa_flags & SA_RESETHAND)
		taken[number].program_action.sa_handler = SIG_DFL;
	sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
	if (!(action.sa_flags & SA_NODEFER))
		sigaddset(&mask, number);
	set_real_mask(&mask, NULL);
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(number, info, context);
	else
		action.sa_handler(number);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	const int program_errno = errno;
	const bool is_ours = taken[number].handler(info, context);

	errno = program_errno;
	if (!is_ours)
		pass_on(number, info, context);
}

void signal_take(int number, signal_handler *handler)
{
	/* A fault needs the other stack to report an overflow, and it may be too small for more. */
	struct sigaction action = {.sa_sigaction = on_signal,
				   .sa_flags = SA_SIGINFO | SA_RESTART |
					       (number == SIGSEGV ? SA_ONSTACK : 0)};

	if (taken[number].handler)
		return;
	sigfillset(&action.sa_mask);
	set_real_action(number, NULL, &taken[number].program_action);
	taken[number].handler = handler;
	set_real_action(number, &action, NULL);
}

bool signal_set_action(int number, const struct sigaction *action, struct sigaction *previous)
{
	if (number <= 0 || number >= NSIG || !taken[number].handler)
		return false;

	const struct sigaction before = taken[number].program_action;

	if (action)
		taken[number].program_action = *action;
	if (previous)
		*previous = before;
	return true;
}

bool signal_is_unblocked(int number)
{
	sigset_t mask = {0};

	set_real_mask(NULL, &mask);
	return !sigismember(&mask, number);
}
