/* The lifetimes findings where events are missing. tests/cases/lifetimes has the real programs. */
#include "tests/analysis/script.h"

#include <string.h>

#define GRID 100

static struct script *start(void)
{
	return script_new((const struct analysis *[]){&lifetimes_analysis, NULL}, NULL);
}

static void enter_grid(struct script *script)
{
	SAY(script, site, .id = GRID, .name = "grid");
	script_begin(script, CONSTRUCT_enter_data, 7);
	SAY(script, map_create, .mapping = 1, .variable = GRID, .host = 4096, .size = 800);
	SAY(script, construct_end);
}

static void exit_normally(struct script *script, bool lists_grid)
{
	const struct process *process =
		g_ptr_array_index(script->run->processes, script->run->processes->len - 1);

	SAY(script, state_begin, .cause = STATE_exit, .instance = process->instance,
	    .rank = process->rank, .host = "node");
	if (lists_grid)
		SAY(script, mapping_state, .mapping = 1, .variable = GRID, .site = 7, .host = 4096,
		    .size = 800, .count = 1, .cause = STATE_exit);
	SAY(script, state_end);
	SAY(script, process_end);
}

static void lose_events(struct script *script, unsigned channels)
{
	recording_add_gap(script->recording, channels, script->time);
}

static void an_exit_that_was_lost_is_no_leak(G_GNUC_UNUSED void **state)
{
	for (unsigned channels = CHANNEL_LIFECYCLE; channels <= CHANNEL_BOTH; channels++) {
		struct script *script = start();

		script_start_process(script, 1, -1);
		enter_grid(script);
		lose_events(script, channels);
		exit_normally(script, false);
		assert_int_equal(script_finish(script)->findings->len, 0);
		script_free(script);
	}
}

static void the_list_at_exit_proves_a_leak_across_a_gap(G_GNUC_UNUSED void **state)
{
	struct script *script = start();

	script_start_process(script, 1, -1);
	enter_grid(script);
	lose_events(script, CHANNEL_STEPS);
	exit_normally(script, true);

	const struct finding *leak = script_finding(script_finish(script), "mapping-leak");

	assert_string_equal(leak->place, "main.c:7");
	assert_non_null(strstr(leak->message, "may lack"));
	script_free(script);
}

static void a_gap_forbids_saying_never(G_GNUC_UNUSED void **state)
{
	for (int has_gap = 0; has_gap <= 1; has_gap++) {
		struct script *script = start();

		script_start_process(script, 1, -1);
		if (has_gap)
			lose_events(script, CHANNEL_STEPS);
		SAY(script, error, .kind = ERROR_not_present, .fatal = true, .host = 8, .size = 8);

		const struct finding *absent = script_finding(script_finish(script), "not-present");

		assert_int_equal(!strstr(absent->message, "never"), has_gap);
		script_free(script);
	}
}

static void a_miss_without_its_construct_needs_a_from(G_GNUC_UNUSED void **state)
{
	struct script *script = start();

	SAY(script, map_miss, .host = 8, .size = 8, .type = MAP_TO);
	assert_int_equal(script_finish(script)->findings->len, 0);
	script_free(script);
}

static void ranks_share_one_finding(G_GNUC_UNUSED void **state)
{
	struct script *script = start();

	for (int32_t rank = 63; rank >= 0; rank--) {
		script_start_process(script, 100 + rank, rank);
		if (rank != 5)
			enter_grid(script);
		exit_normally(script, rank != 5);
	}

	const struct finding *leak = script_finding(script_finish(script), "mapping-leak");

	assert_int_equal(leak->count, 63);
	assert_int_equal(leak->bytes, 63 * 800);
	assert_int_equal(leak->processes->len, 63);
	assert_int_equal(((const struct process_summary *)leak->processes->pdata[5])->rank, 6);
	script_free(script);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_exit_that_was_lost_is_no_leak),
		cmocka_unit_test(the_list_at_exit_proves_a_leak_across_a_gap),
		cmocka_unit_test(a_gap_forbids_saying_never),
		cmocka_unit_test(a_miss_without_its_construct_needs_a_from),
		cmocka_unit_test(ranks_share_one_finding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
