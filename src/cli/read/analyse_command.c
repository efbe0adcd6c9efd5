/* offtrace analyse */
#include "src/cli/command.h"
#include "src/cli/keeper/link.h"
#include "src/cli/read/host_results.h"

static gboolean all;

static int run_analyse(char **operands)
{
	struct request request = {.name = "report", .options.output = stdout};

	link_await_recording(operands[0]);

	const bool ok =
		request_prepare(&request, NULL) && host_results_store(&request, operands[0], all);

	request_clear(&request);
	return ok ? 0 : EXIT_TROUBLE;
}

const struct command command_analyse = {
	.name = "analyse",
	.operands = "DIR",
	.summary = "Analyse this host's share of a job's trace, for report to merge.",
	.examples = "  srun --ntasks-per-node 1 offtrace analyse trace\n"
		    "  offtrace report trace\n",
	.options = (const GOptionEntry[]){{"all", 0, 0, G_OPTION_ARG_NONE, &all,
					   "Analyse the other hosts' shares too", NULL},
					  {0}},
	.min_operands = 1,
	.max_operands = 1,
	.run = run_analyse,
};
