#include "src/cli/keeper/addresses.h"

#include <babeltrace2/babeltrace.h>
#include <unistd.h>

#include "src/trace/channels.h"
#include "src/trace/files.h"
#include "src/util/string_field.h"
#include "tracepoints/events.h"

struct collector {
	json_t *addresses, *labels;
	GHashTable *seen;
};

static const bt_field *member(const bt_event *event, const char *name)
{
	return bt_field_structure_borrow_member_field_by_name_const(
		bt_event_borrow_payload_field_const(event), name);
}

static json_int_t number_in(const bt_event *event, const char *name)
{
	const bt_field *field = member(event, name);

	return field ? (json_int_t)bt_field_integer_unsigned_get_value(field) : 0;
}

static void collect_label(struct collector *collector, const bt_event *event)
{
	json_array_append_new(collector->labels,
			      json_pack("{sI sI sI so}", "pid", number_in(event, "pid"), "mapping",
					number_in(event, "mapping"), "host_address",
					number_in(event, "host"), "name",
					side_text(string_field_text(member(event, "name")))));
}

static void collect_address(struct collector *collector, const bt_event *event)
{
	const char *object = string_field_text(member(event, "object"));
	const json_int_t offset = number_in(event, "offset");
	/* `attach` may meet the runtime of an earlier release. */
	const char *build = member(event, "build") ? string_field_text(member(event, "build")) : "";
	const json_int_t image = number_in(event, "image"), line = number_in(event, "line");

	if (*object &&
	    g_hash_table_add(collector->seen, g_strdup_printf("%llx %s %s", offset, build, object)))
		json_array_append_new(collector->addresses,
				      json_pack("{so sI so so* so*}", "object", side_text(object),
						"offset", offset, "build", side_text(build),
						"image", image ? json_integer(image) : NULL,
						"stated_line", line ? json_integer(line) : NULL));
}

static void collect_event(struct collector *collector, const bt_event *event)
{
	const char *name = bt_event_class_get_name(bt_event_borrow_class_const(event));

	if (!g_strcmp0(name, EVENT_PROVIDER ":site") ||
	    !g_strcmp0(name, EVENT_PROVIDER ":crash_frame"))
		collect_address(collector, event);
	else if (!g_strcmp0(name, EVENT_PROVIDER ":first_label"))
		collect_label(collector, event);
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
								  void *collector)
{
	bt_message_array_const messages;
	uint64_t count;

	if (bt_message_iterator_next(iterator, &messages, &count) !=
	    BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
		/* What is wrong with a trace is for the report to say. */
		bt_current_thread_clear_error();
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
	}
	for (uint64_t i = 0; i < count; i++) {
		if (bt_message_get_type(messages[i]) == BT_MESSAGE_TYPE_EVENT)
			collect_event(collector, bt_message_event_borrow_event_const(messages[i]));
		bt_message_put_ref(messages[i]);
	}
	return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

static const bt_component_source *add_source(bt_graph *graph, const bt_plugin *ctf,
					     const char *trace)
{
	const bt_component_source *source = NULL;
	bt_value *parameters = bt_value_map_create();
	bt_value *inputs;

	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	bt_value_array_append_string_element(inputs, trace);
	bt_graph_add_source_component(
		graph, bt_plugin_borrow_source_component_class_by_name_const(ctf, "fs"), "trace",
		parameters, BT_LOGGING_LEVEL_NONE, &source);
	bt_value_put_ref(parameters);
	return source;
}

/* The order of the events does not matter, so each stream has a sink of its own. */
static gboolean add_sink(bt_graph *graph, const bt_port_output *stream, struct collector *collector)
{
	const char *name = bt_port_get_name(bt_port_output_as_port_const(stream));
	const bt_component_sink *sink;

	return !bt_graph_add_simple_sink_component(graph, name, NULL, consume, NULL, collector,
						   &sink) &&
	       !bt_graph_connect_ports(graph, stream,
				       bt_component_sink_borrow_input_port_by_index_const(sink, 0),
				       NULL);
}

static void collect_trace(struct collector *collector, const bt_plugin *ctf, const char *trace)
{
	bt_graph *graph = bt_graph_create(0);
	const bt_component_source *source = add_source(graph, ctf, trace);
	uint64_t streams = source ? bt_component_source_get_output_port_count(source) : 0;
	gboolean ready = streams > 0;

	for (uint64_t i = 0; ready && i < streams; i++)
		ready = add_sink(graph,
				 bt_component_source_borrow_output_port_by_index_const(source, i),
				 collector);
	if (ready)
		bt_graph_run(graph);
	bt_current_thread_clear_error();
	bt_graph_put_ref(graph);
}

static void link_into(const char *folder, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *link = g_build_filename(folder, name, NULL);

	files_make_parents(link);
	(void)!symlink(path, link);
}

/* Fills `view` with links to the trace's metadata and to its lifecycle streams. */
static void link_lifecycle(const char *metadata, const char *view)
{
	g_autofree char *trace = g_path_get_dirname(metadata);
	g_autoptr(GArray) parts = channels_list_parts(trace, CHANNEL_NAME_LIFECYCLE);

	link_into(view, metadata);
	for (unsigned int i = 0; i < parts->len; i++)
		link_into(view, g_array_index(parts, struct part, i).path);
}

void addresses_collect(json_t *side_file, const char *folder, const char *scratch)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) files = files_below(folder);
	g_autofree char *view = g_build_filename(scratch, "lifecycle", NULL);
	struct collector collector = {json_array(), json_array(), seen};
	const bt_plugin *ctf = NULL;

	/* Loading Python's plugins would take longer than all the rest of a short run. */
	g_setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", TRUE);
	if (files->len)
		bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &ctf);
	for (unsigned int i = 0; ctf && i < files->len; i++) {
		if (!g_str_has_suffix(files->pdata[i], "/metadata"))
			continue;
		link_lifecycle(files->pdata[i], view);
		collect_trace(&collector, ctf, view);
		files_remove(view);
	}
	bt_plugin_put_ref(ctf);
	json_object_set_new(side_file, "addresses", collector.addresses);
	if (json_array_size(collector.labels))
		json_object_set(side_file, "labels", collector.labels);
	json_decref(collector.labels);
}
