/*
 * Babeltrace aborts on some damaged traces, so the graph runs in a child process. The parent turns
 * that into a message, and removes the scratch files however the child ends.
 */
#include "src/cli/read/reading.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/output/terminal.h"
#include "analysis/request.h"
#include "src/cli/keeper/link.h"
#include "src/cli/message.h"
#include "src/cli/read/babeltrace.h"
#include "src/cli/read/host_results.h"
#include "src/cli/read/progress.h"

/* The status of a child that could not read the hosts apart. */
#define NEEDS_ONE_PASS (VERDICT_NO_REPORT + 1)

struct reading {
	const struct request *request;
	const char *source;
};

static bool is_live_url(const char *source)
{
	return g_str_has_prefix(source, "net://") || g_str_has_prefix(source, "net4://");
}

/* Every stream stays open, and a job has two for each CPU of each host. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* A pager or the terminal itself would have the bar in the middle of what a view streams to it. */
static bool has_room_for_a_bar(const struct request *request)
{
	struct stat status;

	return request->format ||
	       (fstat(fileno(request->options.output), &status) == 0 && S_ISREG(status.st_mode));
}

static struct report *read_report(const struct request *request, const char *source,
				  const struct survey *folder, GError **error)
{
	struct progress progress;
	struct reader reader = {
		.analyses = request->analyses,
		.options = &request->options,
		.folder = folder->path,
		.damage = folder->damage,
		.show_progress = folder->path && has_room_for_a_bar(request) ? progress_show : NULL,
		.context = &progress,
	};

	progress_start(&progress, folder->packets);

	struct report *report = babeltrace_read(&reader, folder, source, error);

	progress_show(&progress, UINT64_MAX);
	return report;
}

static enum verdict read_here(const struct reading *reading, const struct survey *folder)
{
	struct request request = *reading->request;
	enum verdict verdict = VERDICT_NO_REPORT;
	g_autoptr(GError) error = NULL;
	struct report *report = NULL;

	request.options.colour = terminal_wants_colour(request.options.output);
	if (request_prepare(&request, &error))
		report = folder ? read_report(&request, reading->source, folder, &error)
				: host_results_merge(&request, reading->source);
	if (!report && !error)
		return NEEDS_ONE_PASS;
	if (report && request_answer(&request, report, &error))
		verdict = report_is_clean(report) ? VERDICT_CLEAN : VERDICT_FAULTY;
	else
		cli_say("%s", error->message);
	g_clear_pointer(&report, report_free);
	request_clear(&request);
	return verdict;
}

G_GNUC_NORETURN static void run_child(const struct reading *reading, const struct survey *folder)
{
	const struct rlimit no_core = {0};
	sigset_t none;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &no_core);
	raise_file_limit();
	(void)signal(SIGPIPE, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (reading->request->options.output == stderr)
		(void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
	exit(read_here(reading, folder));
}

/* The signals that would end this process before it has removed its scratch files. */
static sigset_t ending_signals(void)
{
	static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
	struct sigaction action;
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&signals, numbers[i]);
	return signals;
}

/* Kills the child at one of those, which is left pending. Returns its wait status. */
static int await_child(pid_t child, sigset_t awaited)
{
	int status = 0;

	sigaddset(&awaited, SIGCHLD);
	while (waitpid(child, &status, WNOHANG) == 0) {
		const int number = sigwaitinfo(&awaited, NULL);

		if (number > 0 && number != SIGCHLD) {
			kill(child, SIGKILL);
			waitpid(child, &status, 0);
			(void)raise(number);
			break;
		}
	}
	return status;
}

/* Returns the child's wait status, or -1. */
static int read_in_child(const struct reading *reading, const struct survey *folder)
{
	const sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

	(void)fflush(NULL);

	const pid_t child = fork();

	if (child == 0)
		run_child(reading, folder);

	const int status = child < 0 ? -1 : await_child(child, ending_signals());

	(void)signal(SIGCHLD, on_child);
	return status;
}

static enum verdict verdict_of_child(const struct reading *reading, int status)
{
	if (status == -1)
		cli_say("cannot start a process to read the trace: %s", g_strerror(errno));
	else if (WIFEXITED(status))
		return MIN(WEXITSTATUS(status), VERDICT_NO_REPORT);
	else if (WTERMSIG(status) == SIGPIPE)
		(void)raise(WTERMSIG(status));
	else
		cli_say("reading %s ended with the signal '%s'; the trace is probably damaged",
			reading->source, g_strsignal(WTERMSIG(status)));
	return VERDICT_NO_REPORT;
}

static bool open_folder(const char *path, struct survey *folder)
{
	g_autoptr(GError) error = NULL;

	if (survey_open(folder, path, &error))
		return true;
	cli_say("%s", error->message);
	return false;
}

static bool has_several_recordings(const char *path)
{
	struct shares shares;
	const bool has_several = shares_find(&shares, path) && shares.list->len > 1;

	shares_clear(&shares);
	return has_several;
}

/* Returns the wait status of the child that answered, or -1; clears `is_open` if there is no trace.
 */
static int read_source(const struct reading *reading, bool *is_open)
{
	const bool is_live = is_live_url(reading->source);
	struct survey folder = {0};
	int status = W_EXITCODE(NEEDS_ONE_PASS, 0);

	if (!is_live && !reading->request->is_one_pass && has_several_recordings(reading->source))
		status = read_in_child(reading, NULL);
	if (status != W_EXITCODE(NEEDS_ONE_PASS, 0))
		return status;
	*is_open = is_live || open_folder(reading->source, &folder);
	status = *is_open ? read_in_child(reading, &folder) : 0;
	survey_close(&folder);
	return status;
}

enum verdict reading_run(const struct request *request, const char *source)
{
	const struct reading reading = {request, source};
	sigset_t held = ending_signals(), before;
	bool is_open = true;

	if (!is_live_url(source))
		link_await_recording(source);
	sigaddset(&held, SIGCHLD);
	sigprocmask(SIG_BLOCK, &held, &before);

	const int status = read_source(&reading, &is_open);

	sigprocmask(SIG_SETMASK, &before, NULL);
	return is_open ? verdict_of_child(&reading, status) : VERDICT_NO_REPORT;
}
