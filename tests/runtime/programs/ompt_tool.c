/*
 * An OMPT tool that prints each device callback as a line of key=value words on stdout. It takes
 * the _emi forms when TOOL_EMI is set, and calls the runtime back when TOOL_CALLS_BACK is.
 */
#include <inttypes.h>
#include <omp-tools.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_ulong last_id = 1000;

static void call_back(const void *host)
{
	if (getenv("TOOL_CALLS_BACK"))
		omp_target_is_present(host ? host : &last_id, omp_get_num_devices() - 4);
}

static void on_initialize(int device, const char *type, ompt_device_t *handle,
			  ompt_function_lookup_t lookup, const char *documentation)
{
	const int traces = lookup && lookup("ompt_start_trace");

	printf("initialize device=%d type=%s handle=%p traces=%d\n", device, type, handle, traces);
	call_back(NULL);
}

static void on_finalize(int device)
{
	printf("finalize device=%d\n", device);
}

static void on_load(int device, const char *file, int64_t offset, void *in_file, size_t bytes,
		    void *host, void *on_device, uint64_t module)
{
	printf("load device=%d bytes=%zu magic=%.3s module=%" PRIu64 "\n", device, bytes,
	       host ? (const char *)host + 1 : "", module);
	call_back(NULL);
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
		      ompt_data_t *task, ompt_id_t target, const void *code)
{
	printf("target kind=%d endpoint=%d device=%d task=%p target=%" PRIu64 " code=%p\n", kind,
	       endpoint, device, (void *)task, target, code);
	call_back(NULL);
}

static void on_data(ompt_id_t target, ompt_id_t operation, ompt_target_data_op_t kind, void *source,
		    int source_device, void *destination, int destination_device, size_t bytes,
		    const void *code)
{
	printf("data kind=%d from=%d to=%d bytes=%zu source=%p destination=%p target=%" PRIu64
	       " operation=%" PRIu64 " code=%p\n",
	       kind, source_device, destination_device, bytes, source, destination, target,
	       operation, code);
	call_back(source);
}

static void on_submit(ompt_id_t target, ompt_id_t operation, unsigned teams)
{
	printf("submit teams=%u target=%" PRIu64 " operation=%" PRIu64 "\n", teams, target,
	       operation);
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
			  ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
			  const void *code)
{
	if (endpoint == ompt_scope_begin)
		target->value = ++last_id;
	on_target(kind, endpoint, device, task, target->value, code);
}

static void on_data_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task,
			ompt_data_t *target, ompt_id_t *operation, ompt_target_data_op_t kind,
			void *source, int source_device, void *destination, int destination_device,
			size_t bytes, const void *code)
{
	if (endpoint == ompt_scope_begin)
		*operation = ++last_id;
	printf("data kind=%d endpoint=%d from=%d to=%d bytes=%zu source=%p destination=%p"
	       " target=%" PRIu64 " operation=%" PRIu64 " code=%p\n",
	       kind, endpoint, source_device, destination_device, bytes, source, destination,
	       target->value, *operation, code);
}

static void on_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *operation,
			  unsigned teams)
{
	if (endpoint == ompt_scope_begin)
		*operation = ++last_id;
	printf("submit endpoint=%d teams=%u target=%" PRIu64 " operation=%" PRIu64 "\n", endpoint,
	       teams, target->value, *operation);
}

static int start(ompt_function_lookup_t lookup, int host, ompt_data_t *data)
{
	const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");

	set(ompt_callback_device_initialize, (ompt_callback_t)on_initialize);
	set(ompt_callback_device_finalize, (ompt_callback_t)on_finalize);
	set(ompt_callback_device_load, (ompt_callback_t)on_load);
	if (getenv("TOOL_EMI")) {
		set(ompt_callback_target_emi, (ompt_callback_t)on_target_emi);
		set(ompt_callback_target_data_op_emi, (ompt_callback_t)on_data_emi);
		set(ompt_callback_target_submit_emi, (ompt_callback_t)on_submit_emi);
	} else {
		set(ompt_callback_target, (ompt_callback_t)on_target);
		set(ompt_callback_target_data_op, (ompt_callback_t)on_data);
		set(ompt_callback_target_submit, (ompt_callback_t)on_submit);
	}
	return 1;
}

static void stop(ompt_data_t *data)
{
	puts("stop");
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
	static ompt_start_tool_result_t result = {start, stop, {0}};

	return &result;
}
