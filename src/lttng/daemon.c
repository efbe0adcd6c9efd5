#include "src/lttng/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/lttng/identity.h"
#include "src/trace/failure.h"

#define START_SECONDS 30
/* Longer than the 5 s for which the daemon itself waits for a stopped program. */
#define CALL_SECONDS 15

char *daemon_find_program(GError **error)
{
	const char *name = g_getenv("LTTNG_SESSIOND_PATH") ?: "lttng-sessiond";
	char *path = g_find_program_in_path(name);

	if (!path)
		fail_with(error, "cannot find %s; install the package lttng-tools", name);
	return path;
}

static void unblock_signals(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* After a change of identity, which would undo it. */
static void follow_parent(pid_t parent, int signal_at_its_death)
{
	prctl(PR_SET_PDEATHSIG, signal_at_its_death);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
}

G_NORETURN static void become_daemon(const struct daemon *daemon, const char *program,
				     const char *empty, pid_t parent)
{
	GError *error = NULL;

	setpgid(0, 0);
	process_isolate(-1, daemon->log);
	unblock_signals();
	g_setenv("LTTNG_HOME", daemon->home, TRUE);
	if (identity_become_ordinary(&error)) {
		/* Should we be killed, SIGTERM makes it write out what it holds, and leave. */
		follow_parent(parent, SIGTERM);
		/* With --load it does not start the sessions that were saved for another daemon. */
		execl(program, program, "--no-kernel", "--sig-parent", "--load", empty, NULL);
		fail_with(&error, "%s", g_strerror(errno));
	}
	(void)fprintf(stderr, "Error: %s\n", error->message);
	_exit(EXIT_FAILURE);
}

static gboolean await_ready(pid_t pid)
{
	const struct timespec limit = {.tv_sec = START_SECONDS};
	sigset_t signals;
	int number;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGCHLD);
	do
		number = sigtimedwait(&signals, NULL, &limit);
	while (number == SIGCHLD ? process_state(pid) != PROCESS_GONE
				 : number < 0 && errno == EINTR);
	return number == SIGUSR1;
}

/* The last line of its log, to be shown to the user, or NULL. */
static char *last_words(const struct daemon *daemon)
{
	g_autofree char *text = NULL;

	if (!g_file_get_contents(daemon->log, &text, NULL, NULL) || !*g_strchomp(text))
		return NULL;
	return g_strdup(strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text);
}

gboolean daemon_start(struct daemon *daemon, const char *empty, GError **error)
{
	g_autofree char *program = daemon_find_program(error);

	if (!program)
		return FALSE;

	const pid_t parent = getpid(), pid = fork();

	if (pid < 0)
		return fail_with(error, "cannot start %s: %s", program, g_strerror(errno));
	if (pid == 0)
		become_daemon(daemon, program, empty, parent);
	setpgid(pid, pid);
	daemon->group = pid;
	if (await_ready(pid))
		return TRUE;

	g_autofree char *reason = last_words(daemon);

	daemon_kill(daemon);
	return fail_with(error, "%s did not start (%s); check that lttng-tools works here", program,
			 reason ?: "it gave no reason");
}

void daemon_count_members(struct daemon *daemon)
{
	daemon->members = process_descendants(getpid(), 0);
}

enum process_state daemon_state(const struct daemon *daemon)
{
	enum process_state worst = PROCESS_RUNNING;

	for (unsigned int i = 0; daemon->members && i < daemon->members->len; i++) {
		enum process_state state = process_state(g_array_index(daemon->members, pid_t, i));

		worst = MIN(worst, state);
	}
	return worst;
}

/* Asking it to leave would take as long as a short run, and for ever beside a jammed ring. */
void daemon_kill(struct daemon *daemon)
{
	if (!daemon->group)
		return;
	killpg(daemon->group, SIGKILL);
	while (waitpid(-daemon->group, NULL, 0) > 0)
		continue;
	daemon->group = 0;
	g_clear_pointer(&daemon->members, g_array_unref);
	daemon_announce(FALSE);
}

static void set_wake_word(const char *path, gboolean present)
{
	int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	gint32 value = present;

	if (fd < 0)
		return;

	void *futex = mmap(NULL, sizeof(value), PROT_READ, MAP_SHARED, fd, 0);

	if (futex != MAP_FAILED) {
		if (write(fd, &value, sizeof(value)) > 0 && present)
			syscall(SYS_futex, futex, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
		munmap(futex, sizeof(value));
	}
	close(fd);
}

/*
 * A daemon does this itself as it starts and ends, but not when killed, nor for root's programs.
 * The file's name has the version of LTTng's protocol, which no installed header gives.
 */
void daemon_announce(gboolean present)
{
	g_autofree char *pattern = g_strdup_printf("/dev/shm/lttng-ust-wait-[0-9]*-%u", getuid());
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		set_wake_word(found.gl_pathv[i], present);
	globfree(&found);
}

G_NORETURN static void become_client(const struct daemon *daemon, daemon_call_fn *call,
				     const void *data, char *message, pid_t parent)
{
	GError *error = NULL;

	(void)signal(SIGALRM, SIG_DFL);
	unblock_signals();
	alarm(CALL_SECONDS);
	g_setenv("LTTNG_HOME", daemon->home, TRUE);
	if (identity_become_ordinary(&error)) {
		follow_parent(parent, SIGKILL);
		if (call(data, &error))
			_exit(EXIT_SUCCESS);
	}
	g_strlcpy(message, error ? error->message : "", LINE_MAX);
	_exit(EXIT_FAILURE);
}

gboolean daemon_call(const struct daemon *daemon, daemon_call_fn *call, const void *data,
		     GError **error)
{
	char *message =
		mmap(NULL, LINE_MAX, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const pid_t parent = getpid(), pid = message == MAP_FAILED ? -1 : fork();
	int status = -1;

	if (pid == 0)
		become_client(daemon, call, data, message, parent);
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		fail_with(error, "cannot talk to the LTTng daemon: %s", g_strerror(errno));
	else if (WIFSIGNALED(status))
		g_set_error(error, G_SPAWN_ERROR, DAEMON_NO_ANSWER,
			    "the LTTng daemon gave no answer in %d s", CALL_SECONDS);
	else if (status)
		fail_with(error, "%s", message);
	munmap(message, LINE_MAX);
	return status == 0;
}
