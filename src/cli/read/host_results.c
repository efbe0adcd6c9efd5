#include "src/cli/read/host_results.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/stored/stored_report.h"
#include "src/binary/elf_file.h"
#include "src/cli/message.h"
#include "src/cli/read/babeltrace.h"
#include "src/trace/scratch.h"

/* More would only wait for the disk, and each has a run's memory. */
#define MOST_WORKERS 16

struct work {
	const struct request *request;
	struct shares shares;
	char *maker;
	bool says_why;
	unsigned running;
	bool has_failed;
};

/* The build, since the form of a result is private to it. */
static char *describe_maker(const struct work *work)
{
	GString *maker = g_string_new(PACKAGE_STRING " ");
	Elf *elf = elf_file_from_path("/proc/self/exe");
	char build[BUILD_SIZE] = "";

	build_from_file(build, elf, "/proc/self/exe");
	elf_end(elf);
	g_string_append_printf(maker, "%s %d", build, work->shares.has_several_hosts);
	for (const struct analysis *const *analysis = work->request->analyses; *analysis;
	     analysis++)
		g_string_append_printf(maker, " %s", (*analysis)->name);
	return g_string_free(maker, false);
}

static bool work_start(struct work *work, const char *folder)
{
	if (!shares_find(&work->shares, folder))
		return false;
	work->maker = describe_maker(work);
	return true;
}

static void work_clear(struct work *work)
{
	shares_clear(&work->shares);
	g_free(work->maker);
}

static char *result_path(const struct share *share, const char *folder)
{
	return g_strconcat(folder, "/", share->name, RESULT_SUFFIX, NULL);
}

static bool add_side_file(struct side_info *info, const struct share *share, const char *name)
{
	g_autoptr(json_t) side_file = side_file_read(share->folder, name);

	side_info_add(info, name, side_file);
	return json_integer_value(json_object_get(side_file, "offtrace")) == SIDE_FILE_VERSION;
}

/* In a process of its own, which Babeltrace may abort, and whose end frees all. */
static bool analyse(const struct work *work, const struct share *share, const char *path,
		    GError **error)
{
	g_autofree char *stamp = share_stamp(share, work->maker);
	struct survey survey = {.only = share->name};
	struct reader reader = {.analyses = work->request->analyses,
				.options = &work->request->options,
				.folder = share->folder,
				.share = side_info_new()};

	if (!add_side_file(reader.share, share, share->name))
		return fail_with(error, "%s.json is damaged, or of a newer offtrace", share->name);
	FOR_EACH(const char, launch, share->launches)
		add_side_file(reader.share, share, launch);
	side_info_sort(reader.share);
	reader.share->is_share = true;
	reader.share->has_several_hosts = work->shares.has_several_hosts;

	const bool is_open = survey_open(&survey, share->folder, error);

	reader.damage = survey.damage;

	const struct report *report =
		is_open ? babeltrace_read(&reader, &survey, NULL, error) : NULL;

	survey_close(&survey);
	return report && share_write_result(path, stamp, report_store(report), error);
}

static void await_workers(struct work *work, unsigned left_running)
{
	for (int status = 0; work->running > left_running; work->running--)
		work->has_failed |= wait(&status) < 0 || status;
}

static void start_worker(struct work *work, const struct share *share, const char *path)
{
	await_workers(work, MIN(g_get_num_processors(), MOST_WORKERS) - 1);

	const pid_t child = fork();
	GError *error = NULL;

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (!work->says_why)
			close(STDERR_FILENO);
		if (analyse(work, share, path, &error))
			_exit(EXIT_SUCCESS);
		cli_say("%s", error->message);
		_exit(EXIT_FAILURE);
	}
	work->running += child > 0;
	work->has_failed |= child < 0;
}

static GBytes *read_result(const struct work *work, const struct share *share, const char *folder)
{
	g_autofree char *path = result_path(share, folder),
			*stamp = share_stamp(share, work->maker);

	return share_read_result(path, stamp);
}

/* From the first share on that has no stored result. A report never writes into the trace. */
static void make_missing(struct work *work, unsigned first, struct scratch *scratch)
{
	work->has_failed = !scratch_create(scratch, g_get_tmp_dir(), NULL);
	for (unsigned i = first; !work->has_failed && i < work->shares.list->len; i++) {
		const struct share *share = work->shares.list->pdata[i];
		g_autoptr(GBytes) stored = read_result(work, share, share->folder);
		g_autofree char *path = result_path(share, scratch->path);

		if (!stored)
			start_worker(work, share, path);
	}
	await_workers(work, 0);
}

static void add_results(struct work *work, struct report *report)
{
	struct scratch scratch = {0};

	for (unsigned i = 0; !work->has_failed && i < work->shares.list->len; i++) {
		const struct share *share = work->shares.list->pdata[i];
		g_autoptr(GBytes) result = read_result(work, share, share->folder);

		if (!result && !scratch.path)
			make_missing(work, i, &scratch);
		if (!result && scratch.path)
			result = read_result(work, share, scratch.path);
		if (result)
			report_add_stored(report, g_bytes_get_data(result, NULL),
					  g_bytes_get_size(result));
		work->has_failed |= !result;
	}
	scratch_remove(&scratch);
}

struct report *host_results_merge(const struct request *request, const char *folder)
{
	struct work work = {.request = request};
	struct report *report = NULL;

	if (!request->format || request->format->needs_picture ||
	    options_cut_the_run(&request->options))
		return NULL;
	if (work_start(&work, folder) && work.shares.list->len > 1) {
		add_results(&work, report = report_new());
		if (work.has_failed || !report->totals.processes)
			g_clear_pointer(&report, report_free);
		else
			report_conclude(report, request->analyses);
	}
	work_clear(&work);
	return report;
}

bool host_results_store(const struct request *request, const char *folder, bool is_for_all)
{
	struct work work = {.request = request, .says_why = true};
	const bool is_divided = work_start(&work, folder);
	unsigned count = 0;

	FOR_EACH(const struct share, share, work.shares.list) {
		if (!is_divided || !(is_for_all || g_str_equal(share->host, g_get_host_name())))
			continue;

		g_autoptr(GBytes) stored = read_result(&work, share, share->folder);
		g_autofree char *path = result_path(share, share->folder);

		if (!stored)
			start_worker(&work, share, path);
		count++;
	}
	await_workers(&work, 0);
	if (!is_divided)
		cli_say("%s does not hold only recordings of `offtrace run`; 'offtrace report' says what it holds",
			folder);
	else if (!count)
		cli_say("%s has no recording of this host, %s; give --all for those of the others",
			folder, g_get_host_name());
	else if (work.has_failed)
		cli_say("a recording could not be analysed; 'offtrace report' says why");
	work_clear(&work);
	return count && !work.has_failed;
}
