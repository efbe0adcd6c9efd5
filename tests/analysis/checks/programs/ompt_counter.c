/* An OMPT tool that knows nothing of offtrace. It prints a line for each copy and kernel. */
#include <omp-tools.h>
#include <stdio.h>

static void on_data_op(ompt_id_t target, ompt_id_t operation, ompt_target_data_op_t type,
		       void *source, int source_device, void *destination, int destination_device,
		       size_t bytes, const void *caller)
{
	if (type == ompt_target_data_transfer_to_device)
		printf("%d to_device %zu\n", destination_device, bytes);
	else if (type == ompt_target_data_transfer_from_device)
		printf("%d from_device %zu\n", source_device, bytes);
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
		      ompt_data_t *task, ompt_id_t target, const void *caller)
{
	if (kind == ompt_target && endpoint == ompt_scope_begin)
		printf("%d kernel 0\n", device);
}

static int initialize(ompt_function_lookup_t lookup, int host, ompt_data_t *data)
{
	const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");

	set(ompt_callback_target_data_op, (ompt_callback_t)on_data_op);
	set(ompt_callback_target, (ompt_callback_t)on_target);
	return 1;
}

static void finalize(ompt_data_t *data)
{
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
	static ompt_start_tool_result_t tool = {initialize, finalize, {0}};

	return &tool;
}
