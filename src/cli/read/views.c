/* offtrace log, why and timeline: the commands that print as they read. */
#include "analysis/request.h"
#include "src/cli/command.h"
#include "src/cli/message.h"
#include "src/cli/read/reading.h"

static gboolean all;
static char *from, *to;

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

/* Seconds, or a number with a unit. Returns nanoseconds, or -1. */
static int64_t parse_time(const char *text)
{
	static const struct {
		const char *name;
		double nanoseconds;
	} units[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};
	char *unit;
	const double number = g_ascii_strtod(text, &unit);

	for (size_t i = 0; unit != text && number >= 0 && i < G_N_ELEMENTS(units); i++)
		if (g_str_equal(unit, units[i].name) && number * units[i].nanoseconds < 9e18)
			return (int64_t)(number * units[i].nanoseconds + 0.5);
	return -1;
}

static int run_timeline(char **operands)
{
	const int64_t start = from ? parse_time(from) : 0;
	const int64_t end = to ? parse_time(to) : INT64_MAX;

	if (start < 0 || end < 0)
		return cli_fail(
			"'%s' is no time; give seconds after the first event, such as 1.5 or 200ms",
			start < 0 ? from : to);
	if (end < start)
		return cli_fail("--to %s is before --from %s", to, from);
	return run_view("timeline", (struct options){.from = start, .to = end}, operands[0]);
}

static const GOptionEntry timeline_options[] = {
	{"from", 0, 0, G_OPTION_ARG_STRING, &from,
	 "Begin this long after the first event: seconds, or with ms, us or ns", "TIME"},
	{"to", 0, 0, G_OPTION_ARG_STRING, &to, "End this long after the first event", "TIME"},
	{0},
};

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
