#include "analysis/decode/sink.h"

#include <inttypes.h>

#define MESSAGES_PER_TURN 4096

static bt_self_component *as_component(bt_self_component_sink *component)
{
	return bt_self_component_sink_as_self_component(component);
}

struct reader *sink_reader(bt_self_component_sink *component)
{
	return bt_self_component_get_data(as_component(component));
}

static uint64_t port_count(bt_self_component_sink *component)
{
	return bt_component_sink_get_input_port_count(
		bt_self_component_sink_as_component_sink(component));
}

static bool add_port(bt_self_component_sink *component)
{
	const uint64_t count = port_count(component);
	g_autofree char *name = count ? g_strdup_printf("in%" PRIu64, count) : g_strdup("in");

	return bt_self_component_sink_add_input_port(component, name, NULL, NULL) == 0;
}

void sink_raise_error(bt_self_component_sink *component, const GError *error)
{
	BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_COMPONENT(as_component(component), "%s",
							    error->message);
}

/* Version 1, which Babeltrace 2.1 needs for CTF 2, changes nothing that the reader uses. */
bt_component_class_get_supported_mip_versions_method_status
sink_list_protocols(G_GNUC_UNUSED bt_self_component_class_sink *class,
		    G_GNUC_UNUSED const bt_value *parameters, G_GNUC_UNUSED void *data,
		    G_GNUC_UNUSED bt_logging_level level, bt_integer_range_set_unsigned *versions)
{
	return bt_integer_range_set_unsigned_add_range(versions, 0, 1)
		       ? BT_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD_STATUS_MEMORY_ERROR
		       : BT_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD_STATUS_OK;
}

bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *component,
		G_GNUC_UNUSED bt_self_component_sink_configuration *unused,
		G_GNUC_UNUSED const bt_value *parameters, void *reader)
{
	if (!add_port(component))
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_MEMORY_ERROR;
	bt_self_component_set_data(as_component(component), reader);
	sink_reader(component)->merge = merge_new();
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

void sink_finalize(bt_self_component_sink *component)
{
	reader_clear(sink_reader(component));
}

bt_component_class_port_connected_method_status
sink_port_connected(bt_self_component_sink *component,
		    G_GNUC_UNUSED bt_self_component_port_input *port,
		    G_GNUC_UNUSED const bt_port_output *other)
{
	return add_port(component) ? BT_COMPONENT_CLASS_PORT_CONNECTED_METHOD_STATUS_OK
				   : BT_COMPONENT_CLASS_PORT_CONNECTED_METHOD_STATUS_ERROR;
}

bt_component_class_sink_graph_is_configured_method_status
sink_graph_is_configured(bt_self_component_sink *component)
{
	for (uint64_t i = 0; i + 1 < port_count(component); i++) {
		bt_message_iterator *iterator;

		if (bt_message_iterator_create_from_sink_component(
			    component,
			    bt_self_component_sink_borrow_input_port_by_index(component, i),
			    &iterator))
			return BT_COMPONENT_CLASS_SINK_GRAPH_IS_CONFIGURED_METHOD_STATUS_ERROR;
		merge_add(sink_reader(component)->merge, iterator);
	}
	return BT_COMPONENT_CLASS_SINK_GRAPH_IS_CONFIGURED_METHOD_STATUS_OK;
}

static void show_progress(const struct reader *reader, uint64_t packets)
{
	if (reader->show_progress)
		reader->show_progress(reader->context, packets);
}

/* A stream that breaks is read up to the damage. A live source that cannot connect has no part. */
static bool take_breakage(struct reader *reader)
{
	if (!reader->run && !reader->folder)
		return false;
	bt_current_thread_clear_error();
	if (reader_start(reader, NULL, NULL))
		run_add_damage(
			reader->run,
			"A stream of events breaks off, or is damaged; it was read up to there.");
	return true;
}

static enum merge_status take_messages(struct reader *reader, GError **error)
{
	for (unsigned i = 0; i < MESSAGES_PER_TURN; i++) {
		const bt_message *message;
		uint64_t time;
		const enum merge_status status = merge_next(reader->merge, &message, &time);

		if (status != MERGE_MESSAGE)
			return status;
		if (!reader_take(reader, message, time, error))
			break;
	}
	show_progress(reader, reader->packets);
	return MERGE_MESSAGE;
}

bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *component)
{
	struct reader *reader = sink_reader(component);
	g_autoptr(GError) error = NULL;
	const enum merge_status status = take_messages(reader, &error);

	if (status == MERGE_AGAIN) {
		(void)fflush(reader->options->output);
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_AGAIN;
	}
	if (status == MERGE_BROKEN && !take_breakage(reader))
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	if (status == MERGE_END && reader_start(reader, NULL, &error)) {
		show_progress(reader, UINT64_MAX);
		reader->report = reader->share ? run_draft(reader->run) : run_finish(reader->run);
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
	}
	if (!error)
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
	sink_raise_error(component, error);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
}
