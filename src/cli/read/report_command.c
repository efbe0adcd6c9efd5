/* offtrace report */
#include "src/cli/read/report_command.h"

#include <errno.h>

#include "analysis/request.h"
#include "src/cli/command.h"
#include "src/cli/message.h"
#include "src/cli/read/time_options.h"

static char *format, *only, *suppress_path, *phase;
static gboolean all, one_pass;

static const GOptionEntry options[] = {
	{"format", 0, 0, G_OPTION_ARG_STRING, &format,
	 "One of:" FORMATS(SPACED_NAME) " (the default is text)", "FORMAT"},
	{"only", 0, 0, G_OPTION_ARG_STRING, &only, "Run only these:" CHECKS(SPACED_NAME),
	 "NAME,..."},
	{"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show minor findings and rows too", NULL},
	{"phase", 0, 0, G_OPTION_ARG_FILENAME, &phase, "Count only what happened in this phase",
	 "NAME"},
	TIME_OPTION_ENTRIES,
	{"one-pass", 0, 0, G_OPTION_ARG_NONE, &one_pass,
	 "Read all hosts' events in one process, and use no stored result", NULL},
	{"suppress", 0, 0, G_OPTION_ARG_FILENAME, &suppress_path,
	 "Leave out the findings that the id:pattern lines of FILE match", "FILE"},
	{"error-exitcode", 0, 0, G_OPTION_ARG_INT, &error_exitcode,
	 "Exit with N on an error, a warning or an incomplete trace", "N"},
	{0},
};

enum verdict report_print(const char *folder, const char *suppress, FILE *output)
{
	const struct request request = {.name = "report",
					.suppress_path = suppress,
					.options.output = output ?: fopen("/dev/null", "we")};

	if (!request.options.output) {
		cli_say("cannot open /dev/null: %s", g_strerror(errno));
		return VERDICT_NO_REPORT;
	}

	const enum verdict verdict = reading_run(&request, folder);

	if (!output)
		(void)fclose(request.options.output);
	return verdict;
}

int report_check_suppressions(const char *suppress)
{
	struct request request = {.name = "report", .suppress_path = suppress};
	g_autoptr(GError) error = NULL;
	const int status = request_prepare(&request, &error) ? 0 : cli_fail("%s", error->message);

	request_clear(&request);
	return status;
}

static int run_report(char **operands)
{
	struct request request = {.name = "report",
				  .is_one_pass = one_pass,
				  .only = only,
				  .format_name = format,
				  .suppress_path = suppress_path,
				  .options = {.output = stdout, .all = all, .phase = phase}};

	if (time_options_parse(&request.options))
		return EXIT_TROUBLE;

	const enum verdict verdict = reading_run(&request, operands[0]);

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
