#include "src/cli/read/time_options.h"

#include "src/cli/message.h"

char *typed_from, *typed_to;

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

int time_options_parse(struct options *options)
{
	const int64_t start = typed_from ? parse_time(typed_from) : 0;
	const int64_t end = typed_to ? parse_time(typed_to) : INT64_MAX;

	if (start < 0 || end < 0)
		return cli_fail(
			"'%s' is no time; give seconds after the first event, such as 1.5 or 200ms",
			start < 0 ? typed_from : typed_to);
	if (end < start)
		return cli_fail("--to %s is before --from %s", typed_to, typed_from);
	options->from = (uint64_t)start;
	options->to = typed_to ? (uint64_t)MAX(end, 1) : 0;
	return 0;
}
