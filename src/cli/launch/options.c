#include "src/cli/launch/options.h"

#include <string.h>

#include "src/cli/message.h"

#define SMALLEST_SIZE 500000
#define LARGEST_SIZE 1e18
#define LONGEST_SECONDS 1e9

static gboolean parse_level(const char *text, enum event_level *level, GError **error)
{
	static const enum event_level levels[] = {LEVEL_ARGUMENT, LEVEL_CONSTRUCT, LEVEL_LIFECYCLE};

	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
		*level = levels[i];
		if (!text || g_str_equal(text, settings_level_name(*level)))
			return TRUE;
	}
	return fail_with(error, "--events: '%s' is no level; give lifecycle, constructs or all",
			 text);
}

/* As dd reads them: M and MiB are powers of 1024, MB of 1000. Returns 0 for anything else. */
static double unit_bytes(const char *unit)
{
	static const char prefixes[] = "KMGT";
	const char *prefix = strchr(prefixes, g_ascii_toupper(*unit));

	if (!*unit)
		return 1;
	if (!prefix)
		return 0;

	gboolean decimal = g_ascii_strcasecmp(unit + 1, "B") == 0;
	double bytes = !unit[1] || decimal || g_ascii_strcasecmp(unit + 1, "iB") == 0;

	for (const char *power = prefixes; power <= prefix; power++)
		bytes *= decimal ? 1000 : 1024;
	return bytes;
}

static gboolean parse_size(const char *option, const char *text, guint64 *size, GError **error)
{
	char *unit;

	if (!text)
		return TRUE;

	double bytes = g_ascii_strtod(text, &unit);

	bytes *= unit_bytes(unit);
	if (!(bytes >= SMALLEST_SIZE && bytes <= LARGEST_SIZE))
		return fail_with(
			error, "%s: '%s' is not a size of at least 500kB; give one like 64M or 2G",
			option, text);
	*size = (guint64)bytes;
	return TRUE;
}

static gboolean parse_max_size(const char *text, guint64 *size, GError **error)
{
	*size = text && g_ascii_strcasecmp(text, "none") == 0 ? BUDGET_NONE : BUDGET_DEFAULT;
	return *size == BUDGET_NONE || parse_size("--max-size", text, size, error);
}

gboolean settings_parse_seconds(const char *option, const char *text, double *seconds,
				GError **error)
{
	char *end = NULL;

	*seconds = text ? g_ascii_strtod(text, &end) : 0;
	if (text && (*end || !(*seconds > 0 && *seconds <= LONGEST_SECONDS)))
		return fail_with(error, "%s: '%s' is not a positive number of seconds", option,
				 text);
	return TRUE;
}

static gboolean check_relay(const struct settings *settings, GError **error)
{
	const char *url = settings->relay;

	if (!g_str_has_prefix(url, "net://") && !g_str_has_prefix(url, "net6://"))
		return fail_with(error,
				 "--relay: '%s' is not a relay's URL; give net://HOST[:PORT:PORT]",
				 url);
	if (settings->flight_recorder ||
	    (settings->max_size != BUDGET_DEFAULT && settings->max_size != BUDGET_NONE))
		return fail_with(error, "--relay sends every event away, so it cannot go with "
					"--flight-recorder or --max-size; leave one out");
	return TRUE;
}

gboolean settings_parse(struct settings *settings, const struct setting_options *typed,
			GError **error)
{
	*settings = (struct settings){
		.flight_recorder = typed->flight_recorder,
		.relay = typed->relay,
	};
	if (!parse_level(typed->events, &settings->level, error) ||
	    !parse_size("--ring-size", typed->ring_size, &settings->ring_size, error) ||
	    !parse_max_size(typed->max_size, &settings->max_size, error))
		return FALSE;
	return !settings->relay || check_relay(settings, error);
}
