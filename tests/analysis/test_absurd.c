/*
 * Random events with absurd values, through every analysis, view and format.
 * `test_absurd FIRST_SEED COUNT` runs more of them.
 */
#include "tests/analysis/script.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "analysis/output/format.h"

#define EVENTS_PER_RUN 1500
#define MEMORY_LIMIT_KB (1024 * 1024)

static uint32_t first_seed = 1, seed_count = 60;

struct fuzzer {
	GRand *random;
	struct script *script;
	double wildness; /* Low, so that ids meet and deep states are reached; or high. */
	uint32_t serials[3][3];
};

static uint32_t below(struct fuzzer *fuzzer, size_t limit)
{
	return (uint32_t)g_rand_int_range(fuzzer->random, 0, (int32_t)limit);
}

static bool goes_wild(struct fuzzer *fuzzer)
{
	return g_rand_double(fuzzer->random) < fuzzer->wildness;
}

static uint64_t any_bits(struct fuzzer *fuzzer)
{
	return (uint64_t)g_rand_int(fuzzer->random) << 32 | g_rand_int(fuzzer->random);
}

static uint64_t any_number(struct fuzzer *fuzzer, const struct event_field *field)
{
	static const uint64_t extremes[] = {0,	       UINT64_MAX,	UINT64_MAX - 7,	 INT64_MAX,
					    INT32_MAX, INT64_MAX + 1UL, INT32_MAX + 1UL, 1UL << 40};

	if (field->kind == FIELD_ENUM)
		return below(fuzzer, field->values->count);
	if (goes_wild(fuzzer))
		return below(fuzzer, 2) ? any_bits(fuzzer)
					: extremes[below(fuzzer, G_N_ELEMENTS(extremes))];
	if (field->kind == FIELD_MAP_TYPE || field->kind == FIELD_REQUIRES)
		return any_bits(fuzzer) & any_bits(fuzzer); // NOLINT(misc-redundant-expression)
	if (field->kind == FIELD_HEX || field->kind == FIELD_BYTES)
		return 4096 * below(fuzzer, 4);
	return below(fuzzer, field->kind == FIELD_BOOL || field->kind == FIELD_I32 ? 2 : 4);
}

static const char *any_string(struct fuzzer *fuzzer)
{
	static const char *const strings[] = {
		"",
		"grid",
		"grid[0:n]",
		"a.c:3",
		"/",
		"%s%n",
		"\033[2J\n\xc2\x9b",
		"\xff\xfe",
		"</script>",
		"_ZN1a1bEv",
		"__omp_offloading_1_2_f_l99999999999",
		"[[{",
	};

	return strings[below(fuzzer, G_N_ELEMENTS(strings))];
}

static void fill(struct fuzzer *fuzzer, enum event_type type, union any_event *event)
{
	for (const struct event_field *field = event_classes[type].fields(); field->name; field++) {
		const uint64_t value = field->kind == FIELD_STRING ? (uintptr_t)any_string(fuzzer)
								   : any_number(fuzzer, field);

		memcpy((char *)event + field->offset, &value, field->size);
	}
}

/* Random identities and serials would end every process and construct at once. */
static void tame(struct fuzzer *fuzzer, enum event_type type, union any_event *event)
{
	if (goes_wild(fuzzer))
		return;
	if (type == EVENT_process_start)
		event->process_start.instance = 1;
	else if (type == EVENT_state_begin)
		event->state_begin.instance = 1;
	else if (type == EVENT_construct_begin)
		event->construct_begin.serial =
			++fuzzer->serials[fuzzer->script->pid][fuzzer->script->tid];
}

static void say(struct fuzzer *fuzzer, enum event_type type)
{
	union any_event event = {0};

	fill(fuzzer, type, &event);
	tame(fuzzer, type, &event);
	script_say(fuzzer->script, type, &event.header);
}

static void say_anything(struct fuzzer *fuzzer)
{
	struct script *script = fuzzer->script;
	enum event_type type = below(fuzzer, EVENT_TYPE_COUNT);

	if (event_classes[type].level == LEVEL_LIFECYCLE)
		type = below(fuzzer, EVENT_TYPE_COUNT);
	script->pid = below(fuzzer, 8) ? 1 : 2;
	script->tid = below(fuzzer, 8) ? script->tid : below(fuzzer, 3);
	if (goes_wild(fuzzer) && !below(fuzzer, 50))
		script->time = any_bits(fuzzer) >> (1 + below(fuzzer, 63));
	if (goes_wild(fuzzer) && !below(fuzzer, 100))
		recording_add_gap(script->recording, 1 + below(fuzzer, 3), script->time);
	say(fuzzer, type);
}

static void assert_text_is_harmless(const struct report *report)
{
	char *text;
	size_t size;
	const struct options options = {.output = open_memstream(&text, &size), .all = true};

	text_format.write(report, &options);
	assert_int_equal(fclose(options.output), 0);
	assert_true(g_utf8_validate(text, (gssize)size, NULL));
	assert_null(strchr(text, '\033'));
	free(text);
}

static void fuzz(uint32_t seed)
{
#define ADDRESS(name) &name##_analysis,
	const struct analysis *analyses[] = {CHECKS(ADDRESS) VIEWS(ADDRESS) & picture_collector,
					     NULL};
	static const char *const launches[] = {
		NULL,
		"{\"pid\": 1, \"signal\": 999}",
		"{\"pid\": 7, \"exit_status\": 139}",
		"{\"pid\": 1, \"stopped\": {\"by\": \"timeout\", \"time\": -1, \"pids\": [2]}}",
	};
	static const double wildness[] = {0, 0.02, 0.3};
	struct fuzzer fuzzer = {g_rand_new_with_seed(seed),
				script_new(analyses, launches[seed % 4]),
				.wildness = wildness[seed % 3]};

	say(&fuzzer, EVENT_process_start);
	for (unsigned i = 1; i < EVENTS_PER_RUN; i++)
		say_anything(&fuzzer);

	const struct report *report = script_finish(fuzzer.script);

	/* A report is a value: no format may need the run. */
	g_clear_pointer(&fuzzer.script->run, run_free);

	json_auto_t *json = report_to_json(report);

	assert_int_equal(
		json_integer_value(json_object_get(json_object_get(json, "totals"), "events")),
		EVENTS_PER_RUN);
	assert_text_is_harmless(report);
	html_format.write(report, &fuzzer.script->options);
	script_free(fuzzer.script);
	g_rand_free(fuzzer.random);
}

static void absurd_values_do_no_harm(G_GNUC_UNUSED void **state)
{
	struct rusage usage;

	for (uint32_t seed = first_seed; seed < first_seed + seed_count; seed++)
		fuzz(seed);
	assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
	assert_in_range(usage.ru_maxrss, 0, MEMORY_LIMIT_KB);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(absurd_values_do_no_harm)};

	if (argc == 3) {
		first_seed = (uint32_t)strtoul(argv[1], NULL, 10);
		seed_count = (uint32_t)strtoul(argv[2], NULL, 10);
	}
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
