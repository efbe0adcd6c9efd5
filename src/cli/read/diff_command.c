/* offtrace diff */
#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "analysis/compare/comparison.h"
#include "analysis/output/terminal.h"
#include "analysis/request.h"
#include "src/cli/command.h"
#include "src/cli/message.h"
#include "src/cli/read/reading.h"

#define DEFAULT_TOLERANCE 5
#define LARGEST_REPORT (1 << 30)

static char *format, *typed_tolerance, *suppress_path;

/* `name` is the user's word for it. */
static int load_file(struct profile *profile, const char *path, const char *name)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *bytes = NULL;
	struct stat status;
	gsize size;

	if (stat(path, &status))
		return cli_fail("cannot read %s: %s", name, g_strerror(errno));
	if (status.st_size > LARGEST_REPORT || S_ISCHR(status.st_mode))
		return cli_fail("%s is no report: it is a device, or has more than 1 GiB", name);
	if (!g_file_get_contents(path, &bytes, &size, &error) ||
	    !profile_parse(profile, name, bytes, size, &error))
		return cli_fail("%s", error->message);
	return 0;
}

static int load_trace(struct profile *profile, const char *folder)
{
	FILE *report = fdopen(memfd_create("report", MFD_CLOEXEC), "w");

	if (!report)
		return cli_fail("cannot hold the report of %s: %s", folder, g_strerror(errno));

	const struct request request = {.name = "report",
					.format_name = "json",
					.suppress_path = suppress_path,
					.options.output = report};
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(report));
	const int status = reading_run(&request, folder) == VERDICT_NO_REPORT
				   ? EXIT_TROUBLE
				   : load_file(profile, path, folder);

	(void)fclose(report);
	return status;
}

static int load(struct profile *profile, const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_DIR) ? load_trace(profile, path)
						     : load_file(profile, path, path);
}

static int parse_options(double *tolerance)
{
	char *end = NULL;

	*tolerance = typed_tolerance ? g_ascii_strtod(typed_tolerance, &end) : DEFAULT_TOLERANCE;
	if (end && (end == typed_tolerance || (*end && !g_str_equal(end, "%")) || *tolerance < 0 ||
		    !isfinite(*tolerance)))
		return cli_fail("--tolerance: '%s' is no percentage; give one like 5 or 0.5",
				typed_tolerance);
	if (format && !g_str_equal(format, "text") && !g_str_equal(format, "json"))
		return cli_fail("unknown format '%s'; choose from: text json", format);
	return 0;
}

static int answer(const struct profile *old, const struct profile *new, double tolerance)
{
	json_auto_t *comparison = profiles_compare(old, new, tolerance);

	if (g_strcmp0(format, "json") == 0) {
		json_dumpf(comparison, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
		(void)putchar('\n');
	} else {
		comparison_print(comparison,
				 &(struct options){.output = stdout,
						   .colour = terminal_wants_colour(stdout)});
	}
	if (fflush(stdout) || ferror(stdout))
		return cli_fail("cannot write the output: %s", g_strerror(errno));
	return json_is_true(json_object_get(comparison, "regressed")) ? error_exitcode : 0;
}

static int run_diff(char **operands)
{
	struct profile old = {0}, new = {0};
	double tolerance;

	if (suppress_path && g_file_test(operands[1], G_FILE_TEST_IS_REGULAR))
		return cli_fail("--suppress needs a trace, and %s is a saved report; save it with "
				"'offtrace report --suppress'",
				operands[1]);

	const int status = parse_options(&tolerance) ?: load(&old, operands[0]) ?: load(&new, operands[1]) ?: answer(&old, &new, tolerance);

	profile_clear(&old);
	profile_clear(&new);
	return status;
}

static const GOptionEntry options[] = {
	{"format", 0, 0, G_OPTION_ARG_STRING, &format, "One of: text json (the default is text)",
	 "FORMAT"},
	{"tolerance", 0, 0, G_OPTION_ARG_STRING, &typed_tolerance,
	 "How much a count or a size may grow; 5 by default", "PERCENT"},
	{"suppress", 0, 0, G_OPTION_ARG_FILENAME, &suppress_path,
	 "Leave out the findings of a trace that FILE matches", "FILE"},
	{"error-exitcode", 0, 0, G_OPTION_ARG_INT, &error_exitcode,
	 "Exit with N on a new error or warning, on growth, or on an incomplete run", "N"},
	{0},
};

const struct command command_diff = {
	.name = "diff",
	.operands = "OLD NEW",
	.summary = "Compare two runs, each a trace or a report in JSON.",
	.examples = "  offtrace diff before after\n"
		    "  offtrace diff --error-exitcode 1 baseline.json trace\n",
	.options = options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run_diff,
};
