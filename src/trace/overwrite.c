#include "src/trace/overwrite.h"

#include <errno.h>
#include <string.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"
#include "src/trace/side_file.h"

/* A folder, since making one is atomic on every shared file system. */
#define LOCK_NAME ".launch-lock"
#define LOCK_SECONDS 60

#define RECORDING "recording-[-.\\w]+-\\d+"
#define EVENTS "/ust/uid/\\d+/64-bit"
#define STREAM "(lifecycle|steps)(_\\d+)+"

/* The paths, below the folder, of all that offtrace and LTTng write there. */
static const char own_files[] =
	"^(launch(-\\d+)?\\.json|\\.launch-(notice|report-\\d+)|" RECORDING
	"\\.(json|result)|\\." RECORDING "\\.(reserve|probe)|" RECORDING EVENTS
	"/(\\.?metadata|" STREAM "|index/" STREAM "\\.idx))$";
static const char own_folders[] = "^(\\" LOCK_NAME "|\\." RECORDING "\\.snapshot|" RECORDING
				  "(/ust(/uid(/\\d+(/64-bit(/index)?)?)?)?)?)$";

/* A launcher creates its file empty, and then fills it. */
static gboolean is_own_file(const char *path, const char *below, const struct stat *status)
{
	if (!S_ISREG(status->st_mode) || !g_regex_match_simple(own_files, below, G_REGEX_RAW, 0))
		return FALSE;

	g_autoptr(json_t) side_file =
		g_str_has_suffix(path, ".json") ? json_load_file(path, 0, NULL) : NULL;

	return !g_str_has_suffix(path, ".json") || !status->st_size ||
	       json_object_get(side_file, "offtrace");
}

/* NOLINTNEXTLINE(misc-no-recursion): own_folders bounds it. */
static gboolean holds_only_a_trace(const char *top, const char *folder, GError **error)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
	gboolean ok = listing != NULL;

	for (const char *name; ok && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_strconcat(folder, "/", name, NULL);
		const char *below = path + strlen(top) + 1;
		struct stat status = {0};

		lstat(path, &status);
		if (S_ISDIR(status.st_mode) &&
		    g_regex_match_simple(own_folders, below, G_REGEX_RAW, 0))
			ok = holds_only_a_trace(top, path, error);
		else if (!is_own_file(path, below, &status))
			ok = fail_with(
				error,
				"--overwrite: '%s' holds '%s', which is no part of a trace, so nothing "
				"was removed; move that away, or choose another folder with -o",
				top, below);
	}
	return ok;
}

/* The ranks of this job that came first have left files too. */
static gboolean holds_earlier_run(const char *folder, const char *name, const struct job *job)
{
	g_autoptr(json_t) launches = side_file_read_all(folder, "launch");
	gboolean is_earlier =
		!job->ranks || !json_object_size(launches) || json_object_get(launches, name);
	const char *key;
	json_t *launch;

	json_object_foreach(launches, key, launch) is_earlier |=
		json_object_size(launch) &&
		(g_strcmp0(side_get_text(launch, "job"), job->name) != 0 ||
		 json_integer_value(json_object_get(launch, "ranks")) != MAX(job->ranks, 0));
	return is_earlier;
}

static gboolean remove_trace(const char *folder, gboolean (*is_in_use)(const char *folder),
			     GError **error)
{
	if (is_in_use(folder))
		return fail_with(error, "--overwrite: a program is still being recorded into '%s'",
				 folder);
	if (!holds_only_a_trace(folder, folder, error))
		return FALSE;

	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (!g_str_equal(name, LOCK_NAME))
			files_remove(path);
	}
	return TRUE;
}

static gboolean take_lock(const char *lock, GError **error)
{
	const gint64 deadline = g_get_monotonic_time() + LOCK_SECONDS * G_TIME_SPAN_SECOND;

	while (mkdir(lock, S_IRWXU)) {
		if (errno != EEXIST)
			return fail_with(error, "cannot make '%s': %s", lock, g_strerror(errno));
		if (g_get_monotonic_time() > deadline)
			return fail_with(
				error,
				"--overwrite: '%s' stays in place; if no job is starting, remove it",
				lock);
		g_usleep((gulong)g_random_int_range(1, 20) * G_TIME_SPAN_MILLISECOND);
	}
	return TRUE;
}

gboolean folder_claim_anew(const char *folder, const char *name, const struct job *job,
			   gboolean (*is_in_use)(const char *folder), GError **error)
{
	g_autofree char *lock = g_build_filename(folder, LOCK_NAME, NULL);

	if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
		return folder_claim(folder, name, job, error);
	if (job->ranks && !take_lock(lock, error))
		return FALSE;

	const gboolean ok =
		(!holds_earlier_run(folder, name, job) || remove_trace(folder, is_in_use, error)) &&
		folder_claim(folder, name, job, error);

	rmdir(lock);
	return ok;
}
