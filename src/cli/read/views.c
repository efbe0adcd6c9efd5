/* offtrace log, why and timeline: the commands that print as they read. */
#include "analysis/request.h"
#include "src/cli/command.h"
#include "src/cli/message.h"
#include "src/cli/read/reading.h"
#include "src/cli/read/time_options.h"

static gboolean all;

static int run_view(const char *name, struct options options, const char *source)
{
	struct request request = {.name = name, .options = options};

	request.options.output = stdout;
	return reading_run(&request, source) == VERDICT_NO_REPORT ? EXIT_TROUBLE : 0;
}

static int run_log(char **operands)
{
	return run_view("log", (struct options){.all = all}, operands[0]);
}

const struct command command_log = {
	.name = "log",
	.operands = "DIR|URL",
	.summary = "Tell a recorded run step by step, or follow a live one on a relay.",
	.examples = "  offtrace log trace | less\n"
		    "  offtrace log net://relay/host/node1/SESSION\n",
	.options = (const GOptionEntry[]){{"all", 0, 0, G_OPTION_ARG_NONE, &all,
					   "Show definitions and the ends of constructs too", NULL},
					  {0}},
	.min_operands = 1,
	.max_operands = 1,
	.run = run_log,
};

static int run_why(char **operands)
{
	return run_view("why", (struct options){.all = all, .variable = operands[1]}, operands[0]);
}

const struct command command_why = {
	.name = "why",
	.operands = "DIR VARIABLE",
	.summary = "Tell one variable's history: each mapping, count, copy and skipped copy.",
	.examples = "  offtrace why trace grid\n"
		    "  offtrace why trace 'mesh->cells'\n",
	.options = (const GOptionEntry[]){{"all", 0, 0, G_OPTION_ARG_NONE, &all,
					   "Show every repetition of a step", NULL},
					  {0}},
	.min_operands = 2,
	.max_operands = 2,
	.run = run_why,
};

static int run_timeline(char **operands)
{
	struct options options = {0};

	return time_options_parse(&options) ?: run_view("timeline", options, operands[0]);
}

static const GOptionEntry timeline_options[] = {TIME_OPTION_ENTRIES, {0}};

const struct command command_timeline = {
	.name = "timeline",
	.operands = "DIR",
	.summary = "Write a run as trace-event JSON, for Perfetto.",
	.examples = "  offtrace timeline trace > timeline.json\n"
		    "  offtrace timeline --from 60 --to 61.5 trace > timeline.json\n",
	.options = timeline_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_timeline,
};
