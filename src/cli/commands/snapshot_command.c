/* offtrace snapshot */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/cli/command.h"
#include "src/cli/keeper/link.h"
#include "src/cli/message.h"
#include "src/trace/folder.h"

static char *output;

/* Beside the trace, not in it: Babeltrace would read the same events twice. */
static char *next_snapshot_name(const char *folder)
{
	g_autofree char *base = realpath(folder, NULL);

	for (unsigned int number = 1;; number++) {
		char *name = g_strdup_printf("%s.snapshot-%u", base ?: folder, number);

		if (!g_file_test(name, G_FILE_TEST_EXISTS))
			return name;
		g_free(name);
	}
}

static gboolean save(int link, const char *copy, GError **error)
{
	g_autofree char *path = folder_absolute(copy);
	g_autofree char *escaped = g_strescape(path, NULL);

	if (!folder_make_empty(copy, error))
		return FALSE;
	link_send(link, json_pack("{ss ss}", "request", "snapshot", "copy", escaped));

	g_autoptr(json_t) answer = link_receive(link);
	const char *failure =
		answer ? side_get_text(answer, "error")
		       : "the recording has just ended, so its folder holds the last events";

	if (!*failure)
		return TRUE;
	rmdir(copy);
	return fail_with(error, "%s", failure);
}

static int snapshot(char **operands)
{
	g_autoptr(GError) error = NULL;
	int link = link_connect(operands[0]);

	if (link < 0)
		return cli_fail(
			"no recording of yours is writing to '%s' on this host; give the folder "
			"of a running 'offtrace run --flight-recorder'",
			operands[0]);

	g_autofree char *copy = output ? g_strdup(output) : next_snapshot_name(operands[0]);
	gboolean saved = save(link, copy, &error);

	close(link);
	if (!saved)
		return cli_fail("%s", error->message);
	puts(copy);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	 "Keep the snapshot in this new or empty folder, not in DIR.snapshot-N", "COPY"},
	{0},
};

const struct command command_snapshot = {
	.name = "snapshot",
	.operands = "DIR",
	.summary = "Save what the flight recorder that is writing to DIR holds now.",
	.examples = "  offtrace snapshot trace && offtrace report trace\n"
		    "  offtrace snapshot -o hour-nine trace\n",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = snapshot,
};
