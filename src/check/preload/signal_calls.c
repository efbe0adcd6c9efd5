#include "src/check/preload/signal_calls.h"

#include <errno.h>

#include "src/check/preload/interpose.h"

static const int traps[] = {SIGSEGV, SIGTRAP, SIGURG};

#define TRAP_COUNT (sizeof(traps) / sizeof(*traps))

static THREAD_LOCAL bool seems_blocked[TRAP_COUNT];

int plain_sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
	return NEXT(sigaction, "sigaction")(number, action, previous);
}

EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
	return listener && listener->set_action(sig, act, oact) ? 0
								: plain_sigaction(sig, act, oact);
}

static bool set_handler(int number, sighandler_t *handler, int flags)
{
	const struct sigaction action = {.sa_handler = *handler, .sa_flags = flags};
	struct sigaction previous;

	if (!listener || !listener->set_action(number, &action, &previous))
		return false;
	*handler = previous.sa_handler;
	return true;
}

EXPORT sighandler_t signal(int sig, sighandler_t handler)
{
	return set_handler(sig, &handler, SA_RESTART) ? handler
						      : NEXT(signal, "signal")(sig, handler);
}

/* What `signal` is in a program of strict ISO C. */
EXPORT __typeof__(signal) iso_signal __asm__("__sysv_signal");

sighandler_t iso_signal(int number, sighandler_t handler)
{
	return set_handler(number, &handler, SA_RESETHAND | SA_NODEFER)
		       ? handler
		       : NEXT(signal, "__sysv_signal")(number, handler);
}

static bool is_blocked_after(int how, bool was_blocked, bool is_named)
{
	if (how == SIG_SETMASK)
		return is_named;
	return how == SIG_BLOCK ? was_blocked || is_named : was_blocked && !is_named;
}

EXPORT int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask)
{
	const sigset_t asked = newmask ? *newmask : (sigset_t){0};
	sigset_t allowed = asked;

	for (size_t i = 0; i < TRAP_COUNT && how != SIG_UNBLOCK; i++)
		sigdelset(&allowed, traps[i]);

	const int failure =
		NEXT(pthread_sigmask, "pthread_sigmask")(how, newmask ? &allowed : NULL, oldmask);

	for (size_t i = 0; i < TRAP_COUNT && !failure; i++) {
		if (oldmask && seems_blocked[i])
			sigaddset(oldmask, traps[i]);
		if (newmask)
			seems_blocked[i] = is_blocked_after(how, seems_blocked[i],
							    sigismember(&asked, traps[i]));
	}
	return failure;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *oset)
{
	const int failure = pthread_sigmask(how, set, oset);

	if (failure)
		errno = failure;
	return failure ? -1 : 0;
}

/* So that the first call in a signal handler need not ask the loader. */
__attribute__((constructor)) static void find_signal_calls(void)
{
	plain_sigaction(SIGSEGV, NULL, NULL);
	pthread_sigmask(SIG_BLOCK, NULL, NULL);
}
