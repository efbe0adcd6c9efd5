#include "tests/analysis/script.h"

#include <signal.h>

/* What the model has told an analysis. */
static struct {
	struct operation operations[8];
	size_t operation_count;
	enum mapping_fate fates[8];
	size_t end_count, operations_before_end;
} seen;

static void *create(G_GNUC_UNUSED const struct run *run,
		    G_GNUC_UNUSED const struct options *options, G_GNUC_UNUSED struct slot slot)
{
	seen.operation_count = seen.end_count = 0;
	return NULL;
}

static void on_operation(G_GNUC_UNUSED void *self, const struct operation *operation)
{
	seen.operations[seen.operation_count++] = *operation;
}

static void on_mapping_end(G_GNUC_UNUSED void *self, struct mapping *mapping)
{
	seen.fates[seen.end_count++] = mapping->fate;
	seen.operations_before_end = seen.operation_count;
}

static struct script *start(const char *launch)
{
	static const struct analysis observer = {"observer", .create = create,
						 .operation = on_operation,
						 .mapping_end = on_mapping_end};
	struct script *script = script_new((const struct analysis *[]){&observer, NULL}, launch);

	script_start_process(script, 10, -1);
	return script;
}

static struct process *process_at(const struct script *script, unsigned index)
{
	return script->run->processes->pdata[index];
}

static void a_copy_lasts_until_the_next_event_began(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);

	script_begin(script, CONSTRUCT_exit_data, 1);
	SAY(script, map_exit, .mapping = 1, .size = 64, .change = CHANGE_deleted);
	SAY(script, transfer, .mapping = 1, .size = 64, .direction = DIRECTION_from_device);
	SAY(script, memory_free, .duration = 300);
	assert_int_equal(seen.end_count, 0);
	SAY(script, construct_end);
	assert_int_equal(seen.operations[0].duration, SCRIPT_TICK - 300);
	assert_non_null(seen.operations[0].mapping);
	assert_int_equal(seen.operations[1].kind, OPERATION_FREE);
	assert_int_equal(seen.operations[1].duration, 300);
	assert_int_equal(seen.fates[0], FATE_DELETED);
	assert_int_equal(seen.operations_before_end, 2);
	script_free(script);
}

static void queued_operations_take_the_devices_times(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);

	SAY(script, device, .asynchronous = true);
	script_begin(script, CONSTRUCT_target, 1);

	const uint64_t first = script->time;

	SAY(script, transfer, .size = 64);
	SAY(script, launch_begin, .kernel = 1);
	SAY(script, launch_end);
	SAY(script, wait_begin, .kind = WAIT_queue);
	SAY(script, device_time, .operation = 0, .duration = 40);
	SAY(script, device_time, .operation = 1, .is_launch = true, .start = 50, .duration = 700);
	assert_int_equal(seen.operation_count, 0);
	SAY(script, wait_end, .kind = WAIT_queue);
	assert_int_equal(seen.operations[0].duration, 40);
	assert_int_equal(seen.operations[1].start, first + 50);
	assert_int_equal(seen.operations[1].duration, 700);
	assert_int_equal(seen.operations[2].duration, 3 * SCRIPT_TICK);
	script_free(script);
}

static void a_routine_in_a_kernel_nests(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);
	const struct thread *thread = process_at(script, 0)->threads->pdata[0];

	script_begin(script, CONSTRUCT_target, 1);
	SAY(script, launch_begin);
	script_begin(script, CONSTRUCT_omp_target_is_present, 2);
	assert_int_equal(thread->construct->outer->launch.kind, OPERATION_KERNEL);
	SAY(script, construct_end);
	assert_string_equal(thread->construct->site->place, "main.c:1");
	assert_int_equal(seen.operation_count, 0);
	script_free(script);
}

static void names_may_come_late(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);
	const struct entry *kernel = process_entry(process_at(script, 0), 3);
	const struct site *site = process_site(process_at(script, 0), 4);

	SAY(script, construct_begin, .site = 4, .where = "early.c:9");
	assert_string_equal(site->place, "early.c:9");
	SAY(script, site, .id = 4, .object = "/opt/app", .offset = 0x1a2b);
	SAY(script, entry, .entry = 3, .name = "__omp_offloading_fe01_a3__ZN4mesh4stepEi_l42");
	assert_string_equal(site->place, "app+0x1a2b");
	assert_string_equal(kernel->name, "mesh::step(int):42");
	script_free(script);
}

static void a_device_counts_its_mapped_bytes(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);
	struct process *process = process_at(script, 0);
	const struct device *device = process_device(process, 0);

	script_begin(script, CONSTRUCT_enter_data, 1);
	SAY(script, map_create, .mapping = 1, .host = 100, .size = 50);
	SAY(script, map_create, .mapping = 2, .host = 200, .size = 50);
	SAY(script, map_exit, .mapping = 2, .change = CHANGE_deleted);
	assert_int_equal(device->mapped_bytes, 50);
	assert_int_equal(device->peak_mapped_bytes, 100);
	script_free(script);
}

static void a_trace_is_whole_only_after_a_gap(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);
	const struct process *process = process_at(script, 0);

	SAY(script, library_register, .library = 1);
	assert_true(process_is_whole_since(process, 0));
	recording_add_gap(script->recording, CHANNEL_STEPS, 5000);
	script->recording->lost_events = 3;
	assert_false(process_is_whole_since(process, 4999));
	assert_true(process_is_whole_since(process, 5000));
	assert_true(process_lifecycle_is_whole_since(process, 0));
	assert_false(script_finish(script)->is_complete);
	script_free(script);
}

static void a_window_is_whole_once_the_last_ring_begins(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);
	const struct process *process = process_at(script, 0);

	recording_add_stream(script->recording, CHANNEL_STEPS);
	script_begin(script, CONSTRUCT_target, 1);
	assert_false(process_is_whole_since(process, script->time));
	recording_start_stream(script->recording, CHANNEL_STEPS, script->time);
	assert_true(process_is_whole_since(process, script->time));
	assert_false(process_is_whole_since(process, script->time - 1));
	assert_false(script_finish(script)->is_complete);
	script_free(script);
}

static void a_jump_in_the_serial_is_a_gap(G_GNUC_UNUSED void **state)
{
	struct script *script = start(NULL);

	script_begin(script, CONSTRUCT_target, 1);
	script->serial += 5;
	script_begin(script, CONSTRUCT_target, 2);
	assert_false(process_is_whole_since(process_at(script, 0), 0));
	assert_false(script_finish(script)->is_complete);
	script_free(script);
}

static void exec_makes_another_process(G_GNUC_UNUSED void **state)
{
	struct script *script = start("{\"pid\": 10, \"signal\": 11}");

	script_start_process(script, 10, -1);
	script_finish(script);
	assert_int_equal(process_at(script, 0)->ending, ENDING_UNKNOWN);
	assert_int_equal(process_at(script, 1)->ending, ENDING_SIGNAL);
	script_free(script);
}

static void a_wrappers_status_names_the_signal(G_GNUC_UNUSED void **state)
{
	struct script *script = start("{\"pid\": 9, \"exit_status\": 139}");

	script_begin(script, CONSTRUCT_target, 1);
	script_start_process(script, 11, -1);
	SAY(script, process_end);
	script_finish(script);
	assert_int_equal(process_at(script, 0)->signal, SIGSEGV);
	assert_true(process_at(script, 0)->signal_is_inferred);
	assert_int_equal(process_at(script, 1)->ending, ENDING_NORMAL);
	script_free(script);
}

static void a_programs_own_status_is_no_signal(G_GNUC_UNUSED void **state)
{
	struct script *script = start("{\"pid\": 10, \"exit_status\": 139}");

	script_finish(script);
	assert_int_equal(process_at(script, 0)->ending, ENDING_UNKNOWN);
	script_free(script);
}

static void mpiexecs_bare_number_is_a_signal_unless_a_rank_exited(G_GNUC_UNUSED void **state)
{
	for (int has_exited = 0; has_exited <= 1; has_exited++) {
		struct script *script = start("{\"pid\": 9, \"exit_status\": 11}");

		script_start_process(script, 11, 0);
		script_begin(script, CONSTRUCT_target, 1);
		script_start_process(script, 12, 1);
		if (has_exited)
			SAY(script, process_end);
		script_finish(script);
		assert_int_equal(process_at(script, 1)->signal, has_exited ? 0 : SIGSEGV);
		script_free(script);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_copy_lasts_until_the_next_event_began),
		cmocka_unit_test(queued_operations_take_the_devices_times),
		cmocka_unit_test(a_routine_in_a_kernel_nests),
		cmocka_unit_test(names_may_come_late),
		cmocka_unit_test(a_device_counts_its_mapped_bytes),
		cmocka_unit_test(a_trace_is_whole_only_after_a_gap),
		cmocka_unit_test(a_window_is_whole_once_the_last_ring_begins),
		cmocka_unit_test(a_jump_in_the_serial_is_a_gap),
		cmocka_unit_test(exec_makes_another_process),
		cmocka_unit_test(a_wrappers_status_names_the_signal),
		cmocka_unit_test(mpiexecs_bare_number_is_a_signal_unless_a_rank_exited),
		cmocka_unit_test(a_programs_own_status_is_no_signal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
