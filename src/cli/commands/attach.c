/* offtrace attach */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/command.h"
#include "src/cli/launch/launch.h"
#include "src/cli/launch/options.h"
#include "src/cli/launch/signals.h"
#include "src/cli/message.h"
#include "src/cli/read/report_command.h"
#include "src/lttng/processes.h"
#include "src/util/for_each.h"
#include "tracepoints/provider.h"

#define POLL_SECONDS 0.05
#define STARTING_SECONDS 2

static struct setting_options typed;
static gboolean no_report;
static char *typed_duration;

/* The process itself if it can be recorded; otherwise, as for a script, its descendants that can.
 */
static GArray *find_recordable(pid_t pid)
{
	if (process_maps(pid, "/" PROVIDER_FILE))
		return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(pid_t)), &pid, 1);

	GArray *found = process_descendants(pid, 0);

	for (unsigned int i = found->len; i--;)
		if (!process_maps(g_array_index(found, pid_t, i), "/" PROVIDER_FILE))
			g_array_remove_index(found, i);
	return found;
}

/* A process that `offtrace exec` has only just started needs a moment. */
static GArray *await_recordable(pid_t pid)
{
	gint64 deadline = deadline_after(STARTING_SECONDS);

	for (;;) {
		g_autoptr(GArray) found = find_recordable(pid);

		if (found->len || !process_maps(pid, "/" PACKAGE) ||
		    g_get_monotonic_time() > deadline)
			return g_steal_pointer(&found);
		g_usleep((gulong)(POLL_SECONDS * G_USEC_PER_SEC));
	}
}

static gboolean refuse_several(pid_t pid, const GArray *found, GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);

	FOR_EACH_ITEM(const pid_t, child, found)
		g_string_append_printf(list, " %d", *child);
	return fail_with(error, "process %d has started several programs; attach to one of%s", pid,
			 list->str);
}

static gboolean choose_process(pid_t pid, pid_t *chosen, GError **error)
{
	g_autoptr(GArray) found = await_recordable(pid);

	if (found->len > 1)
		return refuse_several(pid, found, error);
	if (!found->len)
		return fail_with(
			error,
			"process %d has not loaded this runtime's LTTng provider; start the "
			"program with 'offtrace exec' and without OFFTRACE_LTTNG=0",
			pid);
	*chosen = g_array_index(found, pid_t, 0);
	return TRUE;
}

static gboolean check_owner(pid_t pid, GError **error)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d", pid);
	struct stat owner;

	if (process_state(pid) == PROCESS_GONE || stat(folder, &owner))
		return fail_with(error, "there is no process %d; check the number", pid);
	return owner.st_uid == getuid() ||
	       fail_with(error, "process %d is another user's; attach as that user", pid);
}

static gboolean parse_process(const char *text, pid_t *pid, GError **error)
{
	guint64 number;

	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &number, NULL))
		return fail_with(error, "'%s' is not a process id; give a number", text);
	return check_owner((pid_t)number, error) && choose_process((pid_t)number, pid, error) &&
	       check_owner(*pid, error);
}

/* The process listens only for a daemon in the folder that it was started with. */
static char *find_lttng_home(pid_t pid, GError **error)
{
	char *home = process_getenv(pid, "LTTNG_HOME") ?: process_getenv(pid, "HOME");

	if (home && g_path_is_absolute(home) && access(home, W_OK) == 0)
		return home;
	g_free(home);
	fail_with(
		error,
		"process %d cannot be reached, as its LTTNG_HOME or HOME is not a writable folder; "
		"set LTTNG_HOME when you start it",
		pid);
	return NULL;
}

static char **read_command(pid_t pid)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	gsize size = 0;
	g_autofree char *line = process_read(pid, "cmdline", &size);

	g_strv_builder_add(words, size ? line : "process");
	for (gsize at = size ? strlen(line) + 1 : 0; at < size; at += strlen(line + at) + 1)
		g_strv_builder_add(words, line + at);
	return g_strv_builder_end(words);
}

static void await_end(struct launch *launch, pid_t pid, gint64 deadline)
{
	while (process_state(pid) != PROCESS_GONE && g_get_monotonic_time() < deadline) {
		int number = signals_await(deadline_after(POLL_SECONDS), NULL);

		launch_revive_keeper(launch);
		if (number && number != SIGCHLD)
			return;
	}
}

static int record(struct launch *launch, pid_t pid, double duration)
{
	signals_hold();
	json_object_set_new(launch->side_file, "attached", json_true());
	launch_set_process(launch, pid);
	cli_say("recording process %d into %s; Ctrl-C stops the recording", pid,
		launch->given_folder);
	await_end(launch, pid, deadline_after(duration));
	launch_dump_state(launch);
	launch_end(launch);
	signals_release();
	if (no_report || typed.relay)
		launch_print_losses(launch);
	else if (report_print(launch->given_folder, NULL, stderr) == VERDICT_NO_REPORT)
		return EXIT_TROUBLE;
	return EXIT_SUCCESS;
}

static int attach(char **operands)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *home = NULL;
	struct settings settings;
	struct launch launch;
	double duration;

	if (settings_parse(&settings, &typed, &error) &&
	    settings_parse_seconds("--duration", typed_duration, &duration, &error) &&
	    parse_process(operands[0], &settings.attached, &error))
		home = find_lttng_home(settings.attached, &error);
	if (!home)
		return cli_fail("%s", error->message);
	settings.lttng_home = home;

	g_auto(GStrv) command = read_command(settings.attached);
	int status =
		launch_begin(&launch, typed.output, (struct job){0}, command, &settings, &error)
			? record(&launch, settings.attached, duration)
			: cli_fail("%s", error->message);

	launch_clear(&launch);
	return status;
}

static const GOptionEntry options[] = {
	SETTING_OPTION_ENTRIES(typed),
	{"duration", 0, 0, G_OPTION_ARG_STRING, &typed_duration,
	 "Record for this long, not until Ctrl-C or the end of the process", "SECONDS"},
	{"no-report", 0, 0, G_OPTION_ARG_NONE, &no_report, "Only record", NULL},
	{0},
};

const struct command command_attach = {
	.name = "attach",
	.operands = "PID",
	.summary = "Record a process that is already running on this runtime, for a while.",
	.examples = "  offtrace exec -- ./app &\n"
		    "  offtrace attach --duration 10 -o trace $!\n",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = attach,
};
