/* The profile on runs that no real program gives on demand: queues, lost events, huge jobs. */
#include "tests/analysis/script.h"

#include <string.h>

#include "analysis/output/format.h"

enum {
	HOST = 0x10000,
	SIZE = 4096
};

static struct script *start(bool is_asynchronous)
{
	static const struct analysis *const analyses[] = {&transfers_analysis, NULL};
	struct script *script = script_new(analyses, NULL);

	script_start_process(script, 10, -1);
	SAY(script, device, .asynchronous = is_asynchronous);
	return script;
}

static void send(struct script *script)
{
	SAY(script, transfer, .direction = DIRECTION_to_device, .size = SIZE, .mapping = 1,
	    .host = HOST);
}

static void wait_for_copy(struct script *script, uint64_t duration)
{
	SAY(script, wait_begin, .kind = WAIT_queue);
	SAY(script, device_time, .duration = duration);
	SAY(script, wait_end, .kind = WAIT_queue);
	SAY(script, construct_end);
}

static void enter_and_send(struct script *script)
{
	script_begin(script, CONSTRUCT_enter_data, 1);
	SAY(script, map_create, .mapping = 1, .host = HOST, .size = SIZE, .type = MAP_TO);
	send(script);
	wait_for_copy(script, 777);
}

static const struct report *release_and_finish(struct script *script)
{
	script_begin(script, CONSTRUCT_exit_data, 9);
	SAY(script, map_exit, .mapping = 1, .host = HOST, .size = SIZE, .change = CHANGE_deleted);
	SAY(script, construct_end);
	return script_finish(script);
}

static void test_a_queued_kernel_uses_only_the_copy_before_it(void **state)
{
	struct script *script = start(true);

	(void)state;
	enter_and_send(script);
	script_begin(script, CONSTRUCT_target, 2);
	send(script);
	SAY(script, launch_begin, .kernel = 1);
	SAY(script, launch_end);
	wait_for_copy(script, 555);

	const struct report *report = release_and_finish(script);
	const struct finding *unused = script_finding(report, "unused-transfer");

	assert_non_null(unused);
	assert_string_equal(unused->place, "main.c:1");
	assert_int_equal(unused->nanoseconds, 777);
	assert_int_equal(report->findings->len, 1);
	script_free(script);
}

static unsigned findings_of_an_idle_mapping(bool loses_events)
{
	struct script *script = start(false);

	enter_and_send(script);
	if (loses_events)
		recording_add_gap(script->recording, CHANNEL_STEPS, script->time);

	const unsigned count = release_and_finish(script)->findings->len;

	script_free(script);
	return count;
}

static void test_lost_events_may_have_held_the_kernel(void **state)
{
	(void)state;
	assert_int_equal(findings_of_an_idle_mapping(false), 2);
	assert_int_equal(findings_of_an_idle_mapping(true), 0);
}

static void update(struct script *script, uint32_t site, uint64_t hash)
{
	SAY(script, construct_begin, .kind = CONSTRUCT_update, .site = site,
	    .serial = ++script->serial);
	SAY(script, transfer, .direction = DIRECTION_to_device, .cause = CAUSE_update,
	    .size = 1 << 20, .host = site << 20);
	SAY(script, transfer_hash, .direction = DIRECTION_to_device, .size = 1 << 20,
	    .host = site << 20, .hash = hash);
	SAY(script, construct_end);
}

/* One line is two sites, as it is for two callers. The first always sends the same. */
static struct script *update_from_two_sites(bool second_changes)
{
	struct script *script = start(false);

	for (uint32_t site = 1; site <= 2; site++)
		SAY(script, site, .id = site, .name = "send", .file = "main.c", .line = 7);
	for (uint64_t step = 1; step <= 5; step++) {
		update(script, 1, 1);
		update(script, 2, second_changes ? step : 1);
	}
	return script;
}

static const struct finding *finish_with_duplicate(struct script *script, const char *share)
{
	SAY(script, process_end);

	const struct finding *finding = script_finding(script_finish(script), "duplicate-transfer");

	assert_non_null(finding);
	assert_non_null(strstr(finding->message, share));
	return finding;
}

static void test_advice_suits_every_site_of_a_line(void **state)
{
	struct script *script = update_from_two_sites(false);
	const struct finding *finding = finish_with_duplicate(script, "(8 of 10 copies)");

	(void)state;
	assert_true(finding->fix && !finding->is_minor);
	script_free(script);

	script = update_from_two_sites(true);
	finding = finish_with_duplicate(script, "(4 of 10 copies)");
	assert_true(!finding->fix && finding->is_minor);
	script_free(script);
}

static void test_lost_events_leave_the_note_and_take_its_advice(void **state)
{
	struct script *script = update_from_two_sites(false);

	(void)state;
	recording_add_gap(script->recording, CHANNEL_STEPS, script->time);

	const struct finding *finding = finish_with_duplicate(script, "(8 of 10 copies)");

	assert_true(!finding->fix && !finding->is_minor);
	script_free(script);
}

/* Each step has a line and a long name of its own, and markup that takes six bytes to escape. */
static void say_wasteful_step(struct script *script, uint32_t step)
{
	g_autofree char *name = g_strdup_printf("%0200u<<<<<<<<<<<<<<<<", step);
	const uint32_t variable = 2 * step + 1;

	SAY(script, site, .id = variable, .name = name);
	script_begin(script, CONSTRUCT_target, variable + 1);
	SAY(script, map_create, .mapping = variable, .variable = variable, .size = 1UL << 40);
	for (unsigned i = 0; i < 26; i++) {
		script->time += 1UL << 28;
		SAY(script, transfer, .size = 1UL << 40, .mapping = variable, .variable = variable);
	}
	SAY(script, map_exit, .mapping = variable, .change = CHANGE_deleted);
	SAY(script, construct_end);
}

static void test_the_page_of_a_huge_job_stays_under_ten_megabytes(void **state)
{
	const struct analysis *const analyses[] = {&lifetimes_analysis, &transfers_analysis,
						   &picture_collector, NULL};
	struct script *script = script_new(analyses, NULL);
	struct options options = {.output = tmpfile()};

	(void)state;
	for (uint32_t step = 0; step < 6400; step++) {
		if (step % 100 == 0)
			script_start_process(script, 1 + step, (int32_t)step / 100);
		say_wasteful_step(script, step);
	}

	const struct report *report = script_finish(script);

	html_format.write(report, &options);
	assert_in_range(ftell(options.output), 3000000, 10000000);
	assert_int_equal(fclose(options.output), 0);
	script_free(script);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_queued_kernel_uses_only_the_copy_before_it),
		cmocka_unit_test(test_lost_events_may_have_held_the_kernel),
		cmocka_unit_test(test_advice_suits_every_site_of_a_line),
		cmocka_unit_test(test_lost_events_leave_the_note_and_take_its_advice),
		cmocka_unit_test(test_the_page_of_a_huge_job_stays_under_ten_megabytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
