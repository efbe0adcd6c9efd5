#include "src/cli/read/babeltrace.h"

#include "analysis/decode/sink.h"
#include "src/trace/failure.h"
#include "src/util/for_each.h"

#define LIVE_POLL_INTERVAL (G_USEC_PER_SEC / 10)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(bt_value, bt_value_put_ref)

struct graph {
	bt_graph *graph;
	const bt_component_sink *sink;
	const bt_plugin *ctf;
	unsigned source_count;
};

static bool is_from_sink(const bt_error_cause *cause)
{
	return bt_error_cause_get_actor_type(cause) == BT_ERROR_CAUSE_ACTOR_TYPE_COMPONENT &&
	       bt_error_cause_component_actor_get_component_class_type(cause) ==
		       BT_COMPONENT_CLASS_TYPE_SINK;
}

/* The root cause of Babeltrace's error. The sink's own are worded for the user already. */
static bool fail(GError **error, const char *doing)
{
	const bt_error *chain = bt_current_thread_take_error();
	const bt_error_cause *root = chain && bt_error_get_cause_count(chain)
					     ? bt_error_borrow_cause_by_index(chain, 0)
					     : NULL;

	if (root && is_from_sink(root))
		fail_with(error, "%s", bt_error_cause_get_message(root));
	else
		fail_with(error, "%s (Babeltrace: %s)", doing,
			  root ? bt_error_cause_get_message(root) : "no reason given");
	if (chain)
		bt_error_release(chain);
	return false;
}

static bool add_sink(struct graph *graph, struct reader *reader, GError **error)
{
	bt_component_class_sink *class = bt_component_class_sink_create("offtrace", sink_consume);

	bt_component_class_sink_set_initialize_method(class, sink_initialize);
	bt_component_class_sink_set_input_port_connected_method(class, sink_port_connected);
	bt_component_class_sink_set_graph_is_configured_method(class, sink_graph_is_configured);
	bt_component_class_sink_set_finalize_method(class, sink_finalize);

	const bool ok = !bt_graph_add_sink_component_with_initialize_method_data(
				graph->graph, class, "sink", NULL, reader, BT_LOGGING_LEVEL_NONE,
				&graph->sink) ||
			fail(error, "cannot read the trace");

	bt_component_class_sink_put_ref(class);
	return ok;
}

static bool connect_source(struct graph *graph, const bt_component_source *source)
{
	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); i++) {
		const uint64_t free_port = bt_component_sink_get_input_port_count(graph->sink) - 1;

		if (bt_graph_connect_ports(
			    graph->graph,
			    bt_component_source_borrow_output_port_by_index_const(source, i),
			    bt_component_sink_borrow_input_port_by_index_const(graph->sink,
									       free_port),
			    NULL))
			return false;
	}
	return true;
}

static bool add_source(struct graph *graph, const char *class_name, const bt_value *parameters,
		       const char *doing, GError **error)
{
	g_autofree char *name = g_strdup_printf("source%u", graph->source_count++);

	const bt_component_source *source;

	if (!graph->ctf &&
	    bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &graph->ctf))
		return fail(error, "Babeltrace's ctf plugin is missing; install babeltrace2");
	return (!bt_graph_add_source_component(
			graph->graph,
			bt_plugin_borrow_source_component_class_by_name_const(graph->ctf,
									      class_name),
			name, parameters, BT_LOGGING_LEVEL_NONE, &source) &&
		connect_source(graph, source)) ||
	       fail(error, doing);
}

static bt_value *value_from_strings(const GPtrArray *strings)
{
	bt_value *array = bt_value_array_create();

	FOR_EACH(const char, string, strings)
		bt_value_array_append_string_element(array, string);
	return array;
}

static bool graph_add_folder(struct graph *graph, const struct survey *folder, GError **error)
{
	g_autoptr(GList) traces = g_hash_table_get_values(folder->traces);

	for (const GList *trace = traces; trace; trace = trace->next) {
		const GPtrArray *parts = trace->data;
		g_autoptr(bt_value) parameters = bt_value_map_create();
		g_autoptr(bt_value) inputs = value_from_strings(parts);
		g_autofree char *doing = g_strdup_printf(
			"the metadata in %s is damaged, or a stream does not fit it; copy the trace again",
			(char *)parts->pdata[0]);

		bt_value_map_insert_entry(parameters, "inputs", inputs);
		if (!add_source(graph, "fs", parameters, doing, error))
			return false;
	}
	return true;
}

static bool graph_add_live_session(struct graph *graph, const char *url, GError **error)
{
	g_autoptr(bt_value) parameters = bt_value_map_create();
	bt_value *inputs;

	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	bt_value_array_append_string_element(inputs, url);
	bt_value_map_insert_string_entry(parameters, "session-not-found-action", "fail");
	return add_source(graph, "lttng-live", parameters,
			  "cannot follow that URL; give the one that `offtrace run --relay` prints",
			  error);
}

static bool graph_run(struct graph *graph, GError **error)
{
	bt_graph_run_status status;

	while ((status = bt_graph_run(graph->graph)) == BT_GRAPH_RUN_STATUS_AGAIN)
		g_usleep(LIVE_POLL_INTERVAL);
	return status == BT_GRAPH_RUN_STATUS_OK || fail(error, "cannot read the trace");
}

struct report *babeltrace_read(struct reader *reader, const struct survey *folder, const char *url,
			       GError **error)
{
	/* Babeltrace passes CTF 2 on only by version 1 of its protocol. */
	const uint64_t protocol = folder->has_ctf_2;

	if (protocol > bt_get_maximal_mip_version()) {
		fail_with(
			error,
			"the trace is in CTF 2, which Babeltrace %u.%u cannot read; record with "
			"'lttng create --trace-format=ctf-1.8', or build offtrace with Babeltrace 2.1",
			bt_version_get_major(), bt_version_get_minor());
		return NULL;
	}

	struct graph graph = {.graph = bt_graph_create(protocol)};

	if (add_sink(&graph, reader, error) &&
	    (folder->path ? graph_add_folder(&graph, folder, error)
			  : graph_add_live_session(&graph, url, error)))
		graph_run(&graph, error);
	bt_graph_put_ref(graph.graph);
	bt_plugin_put_ref(graph.ctf);
	return g_steal_pointer(&reader->report);
}
