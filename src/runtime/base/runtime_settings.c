#include "src/runtime/base/runtime_settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/runtime/base/failure_report.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "tracepoints/launchers.h"

#define DEFAULT_CACHE_THRESHOLD (UINT64_C(1) << 20)
#define LARGEST_CACHED_BLOCK (UINT64_C(1) << 40)

struct settings settings;

static const char *value_of(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static bool parse_number(const char *text, uint64_t *number)
{
	char *end;

	text += strspn(text, " \t");
	if (!isdigit((unsigned char)*text))
		return false;
	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return !errno && !end[strspn(end, " \t")];
}

uint64_t settings_number(const char *name, uint64_t limit, uint64_t fallback)
{
	const char *value = value_of(name);
	uint64_t number;

	if (!value)
		return fallback;
	if (!strcmp(value, "-1"))
		return limit;
	if (parse_number(value, &number) && number <= limit)
		return number;
	failure_report(FAILURE(ERROR_bad_setting),
		       "%s=%s is ignored: give a decimal or 0x number from 0 to %" PRIu64, name,
		       value, limit);
	return fallback;
}

/* 0 or 1, true or false, on or off, yes or no. */
static bool settings_switch(const char *name, bool fallback)
{
	static const char *const words[] = {"0", "1", "false", "true", "off", "on", "no", "yes"};
	const char *value = value_of(name);

	if (!value)
		return fallback;
	for (size_t i = 0; i < LENGTH(words); i++) {
		if (!strcasecmp(value, words[i]))
			return i % 2;
	}
	failure_report(FAILURE(ERROR_bad_setting), "%s=%s is ignored: give 0 or 1", name, value);
	return fallback;
}

static int32_t find_rank(void)
{
	uint64_t rank;

	for (size_t i = 0; i < LENGTH(launchers); i++) {
		const char *value = value_of(launchers[i].rank);

		if (value && parse_number(value, &rank) && rank <= INT32_MAX)
			return (int32_t)rank;
	}
	return -1;
}

static struct offtrace_settings read_device_settings(void)
{
	const uint64_t most_streams = 1024;

	return (struct offtrace_settings){
		.stack_size = settings_number("LIBOMPTARGET_STACK_SIZE", INT64_MAX, 0),
		.heap_size = settings_number("LIBOMPTARGET_HEAP_SIZE", INT64_MAX, 0),
		.shared_memory_size =
			settings_number("LIBOMPTARGET_SHARED_MEMORY_SIZE", INT32_MAX, 0),
		.device_debug = settings_number("LIBOMPTARGET_DEVICE_RTL_DEBUG", UINT32_MAX, 0),
		.initial_streams =
			settings_number("LIBOMPTARGET_NUM_INITIAL_STREAMS", most_streams, 0),
		.min_threads_for_low_trips = settings_number(
			"LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT", INT32_MAX, 0),
		.team_limit = settings_number("OMP_NUM_TEAMS", INT32_MAX, 0),
		.thread_limit = settings_number("OMP_TEAMS_THREAD_LIMIT", INT32_MAX, 0),
		.reuse_blocks_for_high_trips =
			settings_switch("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT", true),
	};
}

void settings_read_for_tracing(void)
{
	settings.lttng = settings_switch("OFFTRACE_LTTNG", true);
	settings.check_data = !shadow && settings_switch("OFFTRACE_CHECK_DATA", false);
	settings.stacks = settings_switch("OFFTRACE_STACKS", true);
	settings.crash_stacks = settings_switch("OFFTRACE_CRASH_STACKS", false);
	settings.times_all = settings_switch("OFFTRACE_TIME_ALL", getenv("LIBOMPTARGET_PROFILE"));
	settings.rank = find_rank();
}

void settings_read_for_devices(void)
{
	settings.attach_always = settings_switch("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS", false);
	if (shadow)
		return;

	const uint64_t threshold = settings_number("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD",
						   LARGEST_CACHED_BLOCK, DEFAULT_CACHE_THRESHOLD);

	/* The checks must see each mapping's own allocation. */
	settings.cache_threshold = settings.check_data ? 0 : threshold;
	settings.device = read_device_settings();
}
