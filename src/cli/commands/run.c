/* offtrace run */
#include "src/cli/command.h"
#include "src/cli/engine/engine.h"
#include "src/cli/launch/environment.h"
#include "src/cli/launch/options.h"
#include "src/cli/launch/program.h"
#include "src/cli/launch/signals.h"
#include "src/cli/launch/supervise.h"
#include "src/cli/message.h"
#include "src/cli/read/report_command.h"

static struct setting_options typed;
static gboolean no_report, overwrite, time_all, observe;
static gboolean check_data, is_exact;
static struct engine engine;
static char *typed_timeout;
static char *suppress;

/* Returns whether --error-exitcode fires. */
static gboolean report(const struct launch *launch)
{
	enum verdict verdict = VERDICT_CLEAN;

	if (no_report || typed.relay)
		launch_print_losses(launch);
	if (typed.relay)
		return error_exitcode && launch_has_losses(launch);
	if (!no_report || error_exitcode)
		verdict = report_print(launch->given_folder, suppress, no_report ? NULL : stderr);
	if (!no_report || !typed.output)
		cli_say("the trace is in %s", launch->given_folder);
	return error_exitcode && verdict != VERDICT_CLEAN;
}

/* Without it a crash leaves the user with no report, and no word of where to get one. */
static void point_to_crash(const struct launch *launch, gboolean whole)
{
	if (!json_object_get(launch->side_file, "signal") || (whole && !typed.relay) ||
	    (launch->job.ranks && !folder_claim_notice(launch->folder)))
		return;
	if (typed.relay)
		cli_say("the relay does not know how the program died; for the report to explain "
			"that, copy %s into the relay's folder",
			launch->given_folder);
	else if (!no_report)
		cli_say("a signal ended rank %d; after the job, 'offtrace report %s' explains it",
			launch->job.rank, launch->given_folder);
}

static void note_engines_result(struct launch *launch)
{
	json_t *result = engine_collect(&engine);
	const char *failure = side_get_text(result, "failure");

	if (*failure && (no_report || typed.relay || launch->job.ranks))
		cli_say("%s", failure);
	json_object_set_new(launch->side_file, "exact", result);
}

static gboolean prepare_observing(GError **error)
{
	if (check_data || is_exact)
		return fail_with(
			error,
			"--check-data has to make the copies and run the kernels itself, so it cannot go with --observe; leave one out");
	if (time_all)
		return fail_with(
			error,
			"--time-all has to queue the device's work itself, so it cannot go with --observe; leave one out");
	return environment_use_observer(error);
}

static gboolean prepare_program(char *const *command, GError **error)
{
	if (observe)
		return prepare_observing(error);
	if (!is_exact)
		return environment_use_runtime(check_data, error);
	return engine_find(&engine, error) && environment_use_runtime(TRUE, error) &&
	       environment_use_exact_depth(error) && engine_prepare(&engine, command, error);
}

static int record(struct launch *launch, char **command, double timeout)
{
	environment_use_daemon(json_string_value(json_object_get(launch->joined, "home")));
	if (check_data || is_exact)
		json_object_set_new(launch->side_file, "check_data", json_true());
	if (typed.relay && launch->job.rank == 0)
		launch_print_live_url(launch, typed.relay);
	signals_hold();
	if (is_exact)
		engine_log_start(&engine.log);

	const struct run_end end = supervise(launch, engine.command ?: command, timeout);

	if (is_exact)
		note_engines_result(launch);
	engine_clear(&engine);

	gboolean whole = launch_end(launch);

	signals_release();
	point_to_crash(launch, whole);

	const gboolean is_faulty = whole && report(launch);

	if (end.signal)
		signals_die_of(end.signal);
	return is_faulty ? error_exitcode : end.status;
}

static int run(char **command)
{
	g_autoptr(GError) error = NULL;
	struct settings settings;
	struct launch launch;
	double timeout;
	int status = program_check(command[0])
			     ?: suppress ? report_check_suppressions(suppress)
					 : 0;

	if (status)
		return status;
	if (!settings_parse(&settings, &typed, &error) ||
	    !settings_parse_seconds("--timeout", typed_timeout, &timeout, &error) ||
	    !prepare_program(command, &error)) {
		engine_clear(&engine);
		return cli_fail("%s", error->message);
	}
	settings.overwrites = overwrite;
	if (time_all)
		g_setenv("OFFTRACE_TIME_ALL", "1", TRUE);
	if (launch_begin(&launch, typed.output, job_from_environment(), command, &settings, &error))
		status = record(&launch, command, timeout);
	else
		status = cli_fail("%s", error->message);
	launch_clear(&launch);
	engine_clear(&engine);
	return status;
}

static const GOptionEntry options[] = {
	SETTING_OPTION_ENTRIES(typed),
	/* GLib takes the first that matches, and an optional value would swallow the program. */
	{"check-data=exact", 0, 0, G_OPTION_ARG_NONE, &is_exact,
	 "Check every byte, and look for missing waits, under Valgrind (much slower)", NULL},
	{"check-data", 0, 0, G_OPTION_ARG_NONE, &check_data,
	 "Also look for stale, uninitialised and overrun data (slower)", NULL},
	{"observe", 0, 0, G_OPTION_ARG_NONE, &observe,
	 "Leave the program on its own runtime, record that, and find where it deviates", NULL},
	{"timeout", 0, 0, G_OPTION_ARG_STRING, &typed_timeout,
	 "Stop the program after this time, and report where it was", "SECONDS"},
	{"overwrite", 0, 0, G_OPTION_ARG_NONE, &overwrite,
	 "Replace the folder of -o, if it holds a trace and nothing else", NULL},
	{"time-all", 0, 0, G_OPTION_ARG_NONE, &time_all,
	 "On a GPU, time every kernel and copy on the device, not a sample (slower)", NULL},
	{"no-report", 0, 0, G_OPTION_ARG_NONE, &no_report, "Only record", NULL},
	{"suppress", 0, 0, G_OPTION_ARG_FILENAME, &suppress,
	 "Leave out the findings that this file's id:pattern lines match", "FILE"},
	{"error-exitcode", 0, 0, G_OPTION_ARG_INT, &error_exitcode,
	 "Exit with N on an error, a warning or an incomplete trace", "N"},
	{0},
};

const struct command command_run = {
	.name = "run",
	.operands = "[--] PROGRAM [ARGUMENT...]",
	.summary = "Run a program on this runtime, record it, and print the report.",
	.examples = "  offtrace run -- ./app input.dat\n"
		    "  offtrace run --check-data --error-exitcode 1 -- ./tests\n"
		    "  offtrace run --observe -- ./app\n"
		    "  offtrace run --timeout 60 -o hang -- ./app\n"
		    "  offtrace run --flight-recorder -o trace -- ./long-job\n"
		    "  mpiexec -n 4 offtrace run -o trace -- ./app\n",
	.options = options,
	.min_operands = 1,
	.max_operands = G_MAXUINT,
	.takes_program = TRUE,
	.run = run,
};
