#include "src/trace/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"
#include "src/trace/side_file.h"

#define MOST_LAUNCHES_OF_A_JOB 10000

/* Not canonical: after a link, ".." does not lead where the text says. */
char *folder_absolute(const char *folder)
{
	g_autofree char *current = g_get_current_dir();

	return g_path_is_absolute(folder) ? g_strdup(folder)
					  : g_build_filename(current, folder, NULL);
}

static gboolean cannot_write(const char *folder, GError **error)
{
	return fail_with(error, "cannot write the trace to '%s': %s; choose a folder with -o",
			 folder, g_strerror(errno));
}

static gboolean is_taken(const char *folder, GError **error)
{
	return fail_with(error,
			 "'%s' is not empty; choose another folder with -o, or give run "
			 "--overwrite to replace a trace",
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
static gboolean holds_other_job(const char *folder, const struct job *job)
{
	g_autoptr(json_t) first = side_file_read(folder, "launch-0");

	if (!first)
		return FALSE;
	if (job->ranks == RANKS_UNKNOWN)
		return !g_str_equal(side_get_text(first, "job"), job->name);
	return json_integer_value(json_object_get(first, "ranks")) != job->ranks;
}

static gboolean create_once(const char *folder, const char *name, const char *suffix)
{
	g_autofree char *path = g_strconcat(folder, "/", name, suffix, NULL);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);

	return fd >= 0 && close(fd) == 0;
}

gboolean folder_claim(const char *folder, const char *name, const struct job *job, GError **error)
{
	if (!make_folder(folder, job->ranks ? "^\\.?(launch|recording)-" : NULL, error))
		return FALSE;
	if (job->ranks && holds_other_job(folder, job))
		return is_taken(folder, error);
	if (create_once(folder, name, ".json"))
		return TRUE;
	return errno == EEXIST ? is_taken(folder, error) : cannot_write(folder, error);
}

static char *time_and_process(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");

	return g_strdup_printf("%s-%d", time, getpid());
}

/* A job's name may serve several launches. Each rank then finds the same ones taken. */
char *folder_claim_default(const char *program, const char *name, const struct job *job,
			   GError **error)
{
	g_autofree char *base = g_path_get_basename(program);
	g_autofree char *run = job->ranks ? g_strdup(job->name) : time_and_process();
	g_autofree char *stem = g_strdup_printf("offtrace-%.64s-%.128s", base, run);

	g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
	for (unsigned int number = 1;; number++) {
		g_autofree char *folder =
			number > 1 ? g_strdup_printf("%s-%u", stem, number) : g_strdup(stem);

		if (folder_claim(folder, name, job, error))
			return g_steal_pointer(&folder);
		if (!g_file_test(folder, G_FILE_TEST_EXISTS) || number == MOST_LAUNCHES_OF_A_JOB)
			return NULL;
		g_clear_error(error);
	}
}

void folder_release(const char *folder, const char *name, gboolean remove_folder)
{
	g_autofree char *path = g_strconcat(folder, "/", name, ".json", NULL);

	unlink(path);
	if (remove_folder)
		rmdir(folder);
}

/* How many ranks the folder holds, if they and their recordings have all ended; or 0. */
static size_t count_ended_ranks(const char *folder)
{
	g_autoptr(json_t) launches = side_file_read_all(folder, "launch");
	g_autoptr(json_t) recordings = side_file_read_all(folder, "recording");
	gboolean ended = TRUE;
	const char *name;
	json_t *side_file;

	json_object_foreach(launches, name, side_file) ended &=
		json_object_get(side_file, "end_time") != NULL &&
		json_integer_value(json_object_get(side_file, "rank")) <
			(json_int_t)json_object_size(launches);
	json_object_foreach(recordings, name, side_file) ended &=
		g_str_equal(side_get_text(side_file, "state"), "finished");
	return ended ? json_object_size(launches) : 0;
}

/* Where the job's size is unknown, a rank that starts after all others have ended reports again. */
gboolean folder_claim_report(const char *folder, const struct job *job)
{
	const size_t ended = count_ended_ranks(folder);
	g_autofree char *name = g_strdup_printf(".launch-report-%zu", ended);

	return ended && (job->ranks == RANKS_UNKNOWN || ended == (size_t)job->ranks) &&
	       create_once(folder, name, "");
}

gboolean folder_claim_notice(const char *folder)
{
	return create_once(folder, ".launch-notice", "");
}

gboolean folder_has_crash(const char *folder)
{
	g_autoptr(json_t) launches = side_file_read_all(folder, "launch");
	gboolean crashed = FALSE;
	const char *name;
	json_t *side_file;

	json_object_foreach(launches, name, side_file) crashed |=
		json_object_get(side_file, "signal") != NULL;
	return crashed;
}
