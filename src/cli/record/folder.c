#include "src/cli/record/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/message.h"
#include "src/cli/record/link.h"
#include "src/cli/record/processes.h"

#define AWAIT_SECONDS 30

static char *time_and_process(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");

	return g_strdup_printf("%s-%d", time, getpid());
}

char *folder_default_name(const char *program, struct job job)
{
	g_autofree char *base = g_path_get_basename(program);
	g_autofree char *run = job.ranks ? job_name() : time_and_process();
	char *name = g_strdup_printf("offtrace-%.64s-%s", base, run);

	return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
}

/* Not canonical: after a link, ".." does not lead where the text says. */
char *folder_absolute(const char *folder)
{
	g_autofree char *current = g_get_current_dir();

	return g_path_is_absolute(folder) ? g_strdup(folder)
					  : g_build_filename(current, folder, NULL);
}

static gboolean cannot_write(const char *folder, GError **error)
{
	return cli_set_error(error, "cannot write the trace to '%s': %s; choose a folder with -o",
			     folder, g_strerror(errno));
}

static gboolean is_taken(const char *folder, GError **error)
{
	return cli_set_error(error,
			     "'%s' is not empty, and a trace is never overwritten; "
			     "remove it or choose another folder with -o",
			     folder);
}

/* With a pattern, the folder may hold the names that match it. */
static gboolean make_folder(const char *folder, const char *allowed, GError **error)
{
	if (g_mkdir_with_parents(folder, S_IRWXU))
		return cannot_write(folder, error);

	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

	if (!listing)
		return cannot_write(folder, error);
	for (const char *name; (name = g_dir_read_name(listing));)
		if (!allowed || !g_regex_match_simple(allowed, name, G_REGEX_RAW, 0))
			return is_taken(folder, error);
	return TRUE;
}

gboolean folder_make_empty(const char *folder, GError **error)
{
	return make_folder(folder, NULL, error);
}

/* An earlier job of the same size has taken each rank's name; a smaller one has not. */
static gboolean holds_other_job(const char *folder, struct job job)
{
	g_autoptr(json_t) first = facts_read(folder, "launch-0");

	return first && json_integer_value(json_object_get(first, "ranks")) != job.ranks;
}

static gboolean create_once(const char *folder, const char *name, const char *suffix)
{
	g_autofree char *path = g_strconcat(folder, "/", name, suffix, NULL);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	return fd >= 0 && close(fd) == 0;
}

gboolean folder_claim(const char *folder, const char *name, struct job job, GError **error)
{
	if (!make_folder(folder, job.ranks ? "^\\.?(launch|recording)-" : NULL, error))
		return FALSE;
	if (job.ranks && holds_other_job(folder, job))
		return is_taken(folder, error);
	if (create_once(folder, name, ".json"))
		return TRUE;
	return errno == EEXIST ? is_taken(folder, error) : cannot_write(folder, error);
}

void folder_release(const char *folder, const char *name, gboolean remove_folder)
{
	g_autofree char *path = g_strconcat(folder, "/", name, ".json", NULL);

	unlink(path);
	if (remove_folder)
		rmdir(folder);
}

static gboolean job_has_ended(const char *folder, struct job job)
{
	g_autoptr(json_t) launches = facts_read_all(folder, "launch");
	g_autoptr(json_t) recordings = facts_read_all(folder, "recording");
	gboolean ended = json_object_size(launches) == (size_t)job.ranks;
	const char *name;
	json_t *facts;

	json_object_foreach(launches, name, facts) ended &=
		json_object_get(facts, "end_time") != NULL;
	json_object_foreach(recordings, name, facts) ended &=
		g_str_equal(facts_get_text(facts, "state"), "finished");
	return ended;
}

gboolean folder_claim_report(const char *folder, struct job job)
{
	return job_has_ended(folder, job) && create_once(folder, ".reported", "");
}

gboolean folder_claim_notice(const char *folder)
{
	return create_once(folder, ".launch-notice", "");
}

gboolean folder_has_crash(const char *folder)
{
	g_autoptr(json_t) launches = facts_read_all(folder, "launch");
	gboolean crashed = FALSE;
	const char *name;
	json_t *facts;

	json_object_foreach(launches, name, facts) crashed |=
		json_object_get(facts, "signal") != NULL;
	return crashed;
}

static gboolean launch_is_running(const json_t *facts, const char *recording)
{
	pid_t pid = (pid_t)json_integer_value(json_object_get(facts, "pid"));

	/* A launcher that was killed as it started its program has left no process id. */
	if (!pid)
		return g_str_equal(facts_get_text(facts, "host"), g_get_host_name());
	return g_str_equal(facts_get_text(facts, "recording"), recording) &&
	       !json_object_get(facts, "end_time") && process_state(pid) != PROCESS_GONE;
}

gboolean folder_has_running_program(const char *folder, const char *recording)
{
	g_autoptr(json_t) launches = facts_read_all(folder, "launch");
	gboolean running = FALSE;
	const char *name;
	json_t *facts;

	json_object_foreach(launches, name, facts) running |= launch_is_running(facts, recording);
	return running;
}

void folder_await_recording(const char *folder)
{
	const struct timeval limit = {.tv_sec = AWAIT_SECONDS};
	int link = link_connect(folder);

	if (link < 0)
		return;
	setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	json_decref(link_ask(link, "await"));
	close(link);
}
