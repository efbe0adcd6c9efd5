/* The findings that need a GPU, lost events or a misused ABI, on made-up events. */
#include "tests/analysis/script.h"

#include <string.h>

#define GRID 100
#define KERNEL 1
#define KERNEL_LINE 10
#define UPDATE_LINE 20
#define DEVICE_ADDRESS 0x9000

static struct script *start(const char *launch)
{
	struct script *script =
		script_new((const struct analysis *[]){&globals_analysis, &requires_analysis,
						       &postmortem_analysis, NULL},
			   launch);

	script_start_process(script, 1, -1);
	SAY(script, library_register, .library = 1, .path = "/lib/libsolve.so");
	SAY(script, image, .image = 1, .library = 1, .format = IMAGE_cubin,
	    .architecture = "sm_80");
	SAY(script, entry, .entry = KERNEL, .library = 1, .name = "__omp_offloading_1_2_solve_l10");
	SAY(script, device, .name = "GPU", .architecture = "sm_90", .asynchronous = true,
	    .provides = REQUIRES_UNIFIED_ADDRESS);
	SAY(script, site, .id = GRID, .name = "grid");
	return script;
}

static void switch_thread(struct script *script, uint32_t tid)
{
	script->tid = tid;
	script->serial = 0;
}

static void begin_region(struct script *script)
{
	SAY(script, site, .id = KERNEL_LINE, .file = "main.c", .line = KERNEL_LINE);
	SAY(script, construct_begin, .site = KERNEL_LINE, .kernel = KERNEL,
	    .serial = ++script->serial);
}

static void queue_kernel(struct script *script)
{
	begin_region(script);
	SAY(script, map_create, .mapping = 1, .variable = GRID, .host = 4096, .size = 800,
	    .type = MAP_TO | MAP_FROM, .device_address = DEVICE_ADDRESS);
	SAY(script, launch_begin, .kernel = KERNEL);
	SAY(script, launch_end);
	SAY(script, wait_begin, .kind = WAIT_queue);
}

static void copy_grid(struct script *script, enum transfer_cause cause)
{
	switch_thread(script, 2);
	script_begin(script, CONSTRUCT_update, UPDATE_LINE);
	SAY(script, transfer, .cause = cause, .mapping = 1, .variable = GRID, .size = 800,
	    .device_address = DEVICE_ADDRESS);
}

/* Ends the script, and checks for a finding whose message has these words; with NULL, for none. */
static void expect(struct script *script, const char *id, const char *words)
{
	const struct finding *finding = script_finding(script_finish(script), id);

	assert_int_equal(finding != NULL, words != NULL);
	if (finding && words && !strstr(finding->message, words))
		fail_msg("\"%s\" is not in \"%s\"", words, finding->message);
	script_free(script);
}

static void a_queued_kernel_runs_until_its_wait_ends(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);

	queue_kernel(script);
	copy_grid(script, CAUSE_update);
	expect(script, "transfer-race", "grid was copied to the device during");

	script = start(NULL);
	queue_kernel(script);
	SAY(script, wait_end, .kind = WAIT_queue);
	copy_grid(script, CAUSE_update);
	expect(script, "transfer-race", NULL);
}

static void a_kernel_whose_end_may_be_lost_races_with_nothing(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);

	queue_kernel(script);
	recording_add_gap(script->recording, CHANNEL_STEPS, script->time);
	copy_grid(script, CAUSE_update);
	expect(script, "transfer-race", NULL);
}

static void an_initialisation_whose_end_may_be_lost_is_no_race(G_GNUC_UNUSED void **state)
{
	for (int has_gap = 0; has_gap <= 1; has_gap++) {
		struct script *script = start(NULL);

		SAY(script, globals_init_begin, .image = 1);
		if (has_gap)
			recording_add_gap(script->recording, CHANNEL_LIFECYCLE, script->time);
		switch_thread(script, 2);
		queue_kernel(script);
		expect(script, "pending-globals-race", has_gap ? NULL : "used before");
	}
}

static void a_launch_from_a_closed_library_is_named(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);

	SAY(script, library_unregister, .library = 1);
	SAY(script, library_gone, .library = 1);
	begin_region(script);
	SAY(script, error, .kind = ERROR_closed_library, .fatal = true, .entry = KERNEL,
	    .site = KERNEL_LINE);
	expect(script, "use-after-unregister",
	       "libsolve.so was closed before its region solve:10 began");
}

static void a_fallback_gives_both_architectures(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);

	SAY(script, image_verdict, .image = 1, .plugin = "cuda", .device_architecture = "sm_90",
	    .reason = "too old");
	SAY(script, fallback, .kernel = KERNEL, .outcome = OUTCOME_no_device);
	expect(script, "host-fallback", "is for sm_80 and the cuda device is sm_90");
}

static void a_requirement_that_the_device_lacks_is_named(G_GNUC_UNUSED void **state)
{
	const uint32_t flags = REQUIRES_UNIFIED_ADDRESS | REQUIRES_UNIFIED_SHARED_MEMORY;
	struct script *script = start(NULL);

	SAY(script, requires, .source = STATED_BY_entry, .flags = flags, .effective = flags);
	SAY(script, error, .kind = ERROR_requires_unsupported);
	expect(script, "requires-unsupported", "unified_shared_memory is required, but device 0");
}

static void a_death_in_a_wait_names_the_queued_kernel(G_GNUC_UNUSED void **state)
{
	struct script *script = start("{\"pid\": 1, \"signal\": 9, \"end_time\": 1000000}");

	queue_kernel(script);
	expect(script, "crash", "SIGKILL (Killed) while waiting for kernel solve:10");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_queued_kernel_runs_until_its_wait_ends),
		cmocka_unit_test(a_kernel_whose_end_may_be_lost_races_with_nothing),
		cmocka_unit_test(an_initialisation_whose_end_may_be_lost_is_no_race),
		cmocka_unit_test(a_launch_from_a_closed_library_is_named),
		cmocka_unit_test(a_fallback_gives_both_architectures),
		cmocka_unit_test(a_requirement_that_the_device_lacks_is_named),
		cmocka_unit_test(a_death_in_a_wait_names_the_queued_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
