/* offtrace report */
#include "src/cli/read/report_command.h"

#include <errno.h>

#include "src/cli/command.h"
#include "src/cli/message.h"
#include "src/cli/read/reading.h"

static char *format, *only, *suppress_path;
static gboolean all;
static int error_exitcode;

static const GOptionEntry options[] = {
	{"format", 0, 0, G_OPTION_ARG_STRING, &format, "text (the default), json or html",
	 "FORMAT"},
	{"only", 0, 0, G_OPTION_ARG_STRING, &only,
	 "Run only these: lifetimes, globals, requires, postmortem, transfers, data", "NAME,..."},
	{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show minor findings and rows too", NULL},
	{"suppress", 0, 0, G_OPTION_ARG_FILENAME, &suppress_path,
	 "Leave out the findings that the id:pattern lines of FILE match", "FILE"},
	{"error-exitcode", 0, 0, G_OPTION_ARG_INT, &error_exitcode,
	 "Exit with N on an error, a warning or an incomplete trace", "N"},
	{0},
};

static void set_if_given(bt_value *parameters, const char *key, const char *value)
{
	if (value)
		bt_value_map_insert_string_entry(parameters, key, value);
}

enum verdict report_print(const char *folder, const char *suppress, FILE *output)
{
	g_autoptr(bt_value) parameters = bt_value_map_create();
	const struct reading reading = {"report", parameters, folder,
					output ?: fopen("/dev/null", "we"), false};

	if (!reading.output) {
		cli_say("cannot open /dev/null: %s", g_strerror(errno));
		return VERDICT_NO_REPORT;
	}
	set_if_given(parameters, "suppress", suppress);

	const enum verdict verdict = reading_run(&reading);

	if (!output)
		(void)fclose(reading.output);
	return verdict;
}

int report_check_suppressions(const char *suppress)
{
	g_autoptr(bt_value) parameters = bt_value_map_create();

	set_if_given(parameters, "suppress", suppress);
	return reading_check("report", parameters) ? 0 : EXIT_TROUBLE;
}

static int run_report(char **operands)
{
	g_autoptr(bt_value) parameters = bt_value_map_create();
	const struct reading reading = {"report", parameters, operands[0], stdout, false};

	if (error_exitcode < 0 || error_exitcode > UINT8_MAX)
		return cli_fail("--error-exitcode takes a status from 0 to 255, not %d",
				error_exitcode);
	set_if_given(parameters, "format", format);
	set_if_given(parameters, "only", only);
	set_if_given(parameters, "suppress", suppress_path);
	bt_value_map_insert_bool_entry(parameters, "all", all);

	const enum verdict verdict = reading_run(&reading);

	if (verdict == VERDICT_NO_REPORT)
		return EXIT_TROUBLE;
	return verdict == VERDICT_FAULTY ? error_exitcode : 0;
}

const struct command command_report = {
	.name = "report",
	.operands = "DIR",
	.summary = "Explain a recorded run: findings, lifetimes and transfers.",
	.examples = "  offtrace report trace\n"
		    "  offtrace report --format html trace > report.html\n"
		    "  offtrace report --suppress known.supp --error-exitcode 1 trace\n",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_report,
};
