#include "src/cli/keeper/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/cli/keeper/finish.h"
#include "src/cli/keeper/link.h"
#include "src/cli/keeper/watch.h"
#include "src/cli/keeper/window.h"
#include "src/trace/folder.h"

/* Should the launcher that started it die before it joins. */
#define FIRST_JOIN_MS 10000
/* For a program that was killed along with its launcher to be gone. */
#define DYING_MS 500
#define DYING_POLL_MS 10

struct keeper {
	struct recording recording;
	struct watch watch;
	gboolean finished;
	GError *failure;       /* Why the recording could not start. */
	GArray *links;	       /* struct pollfd, the listener first. */
	GHashTable *launchers; /* The descriptors of those that have joined. */
	gboolean had_launcher;
	gboolean lost_launcher; /* One was killed. */
};

static void finish(struct keeper *keeper)
{
	if (!keeper->finished)
		recording_finish(&keeper->recording);
	keeper->finished = TRUE;
}

static gboolean launch_is_running(const json_t *side_file, const char *recording)
{
	pid_t pid = (pid_t)json_integer_value(json_object_get(side_file, "pid"));

	/* A launcher that was killed as it started its program has left no process id. */
	if (!pid)
		return g_str_equal(side_get_text(side_file, "host"), g_get_host_name());
	return g_str_equal(side_get_text(side_file, "recording"), recording) &&
	       !json_object_get(side_file, "end_time") && process_state(pid) != PROCESS_GONE;
}

static gboolean has_running_program(const char *folder, const char *recording)
{
	g_autoptr(json_t) launches = side_file_read_all(folder, "launch");
	gboolean running = FALSE;
	const char *name;
	json_t *side_file;

	json_object_foreach(launches, name, side_file) running |=
		launch_is_running(side_file, recording);
	return running;
}

static gboolean await_programs(const struct recording *recording)
{
	for (int waited = 0; has_running_program(recording->folder, recording->name);
	     waited += DYING_POLL_MS) {
		if (waited >= DYING_MS)
			return FALSE;
		g_usleep(DYING_POLL_MS * G_TIME_SPAN_MILLISECOND);
	}
	return TRUE;
}

/*
 * When a rank crashes, mpiexec kills the other launchers with their programs, and no event is lost.
 */
static gboolean was_killed_with_job(const struct recording *recording)
{
	return folder_has_crash(recording->folder) && await_programs(recording);
}

static void note_survivors(const struct keeper *keeper, struct recording *recording)
{
	gboolean orphaned = keeper->lost_launcher && !was_killed_with_job(recording);

	if (orphaned)
		recording_add_loss(recording, "launcher_died",
				   "offtrace was killed, so the end of its program is not known");
	if (orphaned || !recording->healthy || recording->settings->attached)
		return;
	if (!recording_call(recording, recording->calls->await_departures, NULL) &&
	    recording->healthy)
		recording_add_loss(recording, "outlived",
				   "a process was still running when the recording ended");
}

static void finish_in_order(struct keeper *keeper)
{
	if (keeper->recording.active) {
		watch_end(&keeper->recording);
		note_survivors(keeper, &keeper->recording);
	}
	finish(keeper);
}

static json_t *answer_error(const GError *error)
{
	return error ? json_pack("{so}", "error", side_text(error->message)) : json_object();
}

static json_t *answer_join(struct keeper *keeper, int link)
{
	const struct recording *recording = &keeper->recording;
	json_t *answer = answer_error(keeper->failure);

	keeper->had_launcher = TRUE;
	g_hash_table_add(keeper->launchers, GINT_TO_POINTER(link));
	json_object_update_new(
		answer, json_pack("{ss si}", "recording", recording->name, "keeper", getpid()));
	if (recording->active)
		json_object_update_new(answer,
				       json_pack("{ss si}", "home", recording->workspace.home.path,
						 "daemon", recording->daemon.group));
	return answer;
}

static json_t *answer_leave(struct keeper *keeper, int link)
{
	g_hash_table_remove(keeper->launchers, GINT_TO_POINTER(link));
	if (g_hash_table_size(keeper->launchers))
		return json_pack("{sb}", "last", FALSE);
	finish_in_order(keeper);
	return json_pack("{sb sO}", "last", TRUE, "losses",
			 json_object_get(keeper->recording.side_file, "losses"));
}

static json_t *answer(struct keeper *keeper, int link, const json_t *message)
{
	const char *request = side_get_text(message, "request");
	g_autofree char *copy = g_strcompress(side_get_text(message, "copy"));
	g_autoptr(GError) error = NULL;

	if (g_str_equal(request, "join"))
		return answer_join(keeper, link);
	if (g_str_equal(request, "leave"))
		return answer_leave(keeper, link);
	if (g_str_equal(request, "dump"))
		recording_dump_state(&keeper->recording);
	else if (g_str_equal(request, "snapshot"))
		window_save(&keeper->recording, copy, &error);
	return answer_error(error);
}

static void drop_link(struct keeper *keeper, struct pollfd *link)
{
	keeper->lost_launcher |= g_hash_table_remove(keeper->launchers, GINT_TO_POINTER(link->fd));
	close(link->fd);
	link->fd = -1;
}

static gboolean is_needed(const struct keeper *keeper)
{
	return !keeper->had_launcher || g_hash_table_size(keeper->launchers);
}

/* Older links come first, so a launcher's death is seen before a later question about it. */
static void serve_links(struct keeper *keeper)
{
	for (unsigned int i = 1; i < keeper->links->len && is_needed(keeper); i++) {
		struct pollfd *link = &g_array_index(keeper->links, struct pollfd, i);
		g_autoptr(json_t) message = link->revents ? link_receive(link->fd) : NULL;

		if (message)
			link_answer(link->fd, message, answer(keeper, link->fd, message));
		else if (link->revents)
			drop_link(keeper, link);
	}
	for (unsigned int i = keeper->links->len; i--;)
		if (g_array_index(keeper->links, struct pollfd, i).fd < 0)
			g_array_remove_index(keeper->links, i);
}

static void add_link(struct keeper *keeper, int fd)
{
	const struct pollfd link = {.fd = fd, .events = POLLIN};

	if (fd >= 0)
		g_array_append_val(keeper->links, link);
}

static void serve(struct keeper *keeper)
{
	while (is_needed(keeper)) {
		struct pollfd *links = (void *)keeper->links->data;
		int period = keeper->had_launcher ? (int)keeper->watch.period_ms : FIRST_JOIN_MS;
		int ready = poll(links, keeper->links->len, period);

		if (!ready && !keeper->had_launcher)
			return;
		if (!ready && keeper->recording.active &&
		    !watch_tick(&keeper->watch, &keeper->recording))
			finish(keeper);
		if (links[0].revents)
			add_link(keeper, link_accept(links[0].fd));
		serve_links(keeper);
	}
}

/* A signal for the job is not for the keeper, and whoever reads the job's output must not wait. */
static int leave_job(int listener)
{
	int moved = fcntl(listener, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	sigset_t all;

	setsid();
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	(void)signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_NAME, "trace-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	process_isolate(moved, "/dev/null");
	/* rebuild.c reads the clock that LTTng uses without one. */
	g_unsetenv("LTTNG_UST_CLOCK_PLUGIN");
	g_unsetenv("LD_PRELOAD");
	g_setenv("LC_ALL", "C", TRUE);
	return moved;
}

int keeper_main(int listener, const char *folder, const struct settings *settings)
{
	struct keeper keeper = {
		.links = g_array_new(FALSE, FALSE, sizeof(struct pollfd)),
		.launchers = g_hash_table_new(NULL, NULL),
	};

	add_link(&keeper, leave_job(listener));
	if (!recording_start(&keeper.recording, folder, settings, &keeper.failure)) {
		finish(&keeper);
		recording_discard(folder, keeper.recording.name);
	}
	watch_start(&keeper.watch, &keeper.recording);
	serve(&keeper);
	finish_in_order(&keeper);
	return EXIT_SUCCESS;
}
