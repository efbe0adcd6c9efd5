/* offtrace exec */
#include "src/cli/command.h"
#include "src/cli/launch/environment.h"
#include "src/cli/launch/program.h"
#include "src/cli/message.h"

static gboolean check_data, is_exact;

static int exec(char **command)
{
	g_autoptr(GError) error = NULL;

	if (is_exact)
		return cli_fail(
			"--check-data=exact needs a launcher that stays to read the findings; "
			"use 'offtrace run --check-data=exact'");
	if (!environment_use_runtime(check_data, &error))
		return cli_fail("%s", error->message);
	/* It only lets a later recording choose to lose nothing. */
	g_setenv("LTTNG_UST_ALLOW_BLOCKING", "1", FALSE);
	return program_exec(command);
}

static const GOptionEntry options[] = {
	{"check-data=exact", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_exact, NULL, NULL},
	{"check-data", 0, 0, G_OPTION_ARG_NONE, &check_data,
	 "Check the mapped data too, for a later 'offtrace attach' (slower)", NULL},
	{0},
};

const struct command command_exec = {
	.name = "exec",
	.operands = "[--] PROGRAM [ARGUMENT...]",
	.summary = "Run a program on this runtime without recording it.",
	.examples = "  offtrace exec -- ./app input.dat\n"
		    "  LIBOMPTARGET_DEBUG=1 offtrace exec -- ./app\n",
	.options = options,
	.min_operands = 1,
	.max_operands = G_MAXUINT,
	.takes_program = TRUE,
	.run = exec,
};
