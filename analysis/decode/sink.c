#include "analysis/decode/sink.h"

#include <errno.h>
#include <inttypes.h>

#include "analysis/output/terminal.h"
#include "analysis/plugin/link.h"
#include "analysis/decode/merge.h"
#include "analysis/decode/reader.h"
#include "analysis/report/suppress.h"
#include "analysis/util/failure.h"

#define MESSAGES_PER_TURN 4096

struct sink {
	struct sink_link *link, own_link;
	struct settings settings;
	struct reader reader;
	struct merge *merge;
};

static bt_self_component *as_component(bt_self_component_sink *component)
{
	return bt_self_component_sink_as_self_component(component);
}

static struct sink *sink_of(bt_self_component_sink *component)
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

static void raise_error(bt_self_component_sink *component, const GError *error)
{
	BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_COMPONENT(
		as_component(component), "%s", error ? error->message : "out of memory");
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

void sink_finalize(bt_self_component_sink *component)
{
	struct sink *sink = sink_of(component);

	merge_free(sink->merge);
	reader_clear(&sink->reader);
	settings_clear(&sink->settings);
	g_free(sink);
}

bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *component,
		G_GNUC_UNUSED bt_self_component_sink_configuration *unused,
		const bt_value *parameters, void *data)
{
	const char *class_name = bt_component_class_get_name(bt_component_borrow_class_const(
		bt_self_component_as_component(as_component(component))));
	struct sink *sink = g_new0(struct sink, 1);
	g_autoptr(GError) error = NULL;

	sink->own_link.output = stdout;
	sink->link = data ?: &sink->own_link;
	sink->reader.settings = &sink->settings;
	sink->merge = merge_new();
	bt_self_component_set_data(as_component(component), sink);
	if (settings_parse(&sink->settings, class_name, parameters, sink->link->output, &error) &&
	    add_port(component))
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
	sink_finalize(component);
	raise_error(component, error);
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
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
		merge_add(sink_of(component)->merge, iterator);
	}
	return BT_COMPONENT_CLASS_SINK_GRAPH_IS_CONFIGURED_METHOD_STATUS_OK;
}

static void show_progress(const struct sink_link *link, uint64_t packets)
{
	if (link->show_progress)
		link->show_progress(link->context, packets);
}

/* A view's own output may be for a program, so what the trace lacks goes beside it. */
static void print_caveats(const struct report *report)
{
	const struct options options = {.output = stderr};

	for (unsigned i = 0; i < report->caveats->len; i++) {
		terminal_print(&options, STYLE_PLAIN, "offtrace: %s",
			       (const char *)report->caveats->pdata[i]);
		terminal_end_line(&options);
	}
}

static void write_report(struct sink *sink, struct report *report)
{
	const struct settings *settings = &sink->settings;

	if (settings->suppressions)
		suppressions_apply(settings->suppressions, report);
	settings->format->write(report, &settings->options,
				run_analysis_self(sink->reader.run, settings->format->collector));
	sink->link->is_faulty = !report->is_complete ||
				report_count_findings(report, SEVERITY_ERROR) ||
				report_count_findings(report, SEVERITY_WARNING);
}

static bool finish(struct sink *sink, GError **error)
{
	if (!reader_start(&sink->reader, NULL, error))
		return false;
	show_progress(sink->link, UINT64_MAX);

	struct report *report = run_finish(sink->reader.run);

	if (sink->settings.format)
		write_report(sink, report);
	if (fflush(sink->link->output) != 0 || ferror(sink->link->output))
		return FAIL(error, "cannot write the output: %s", g_strerror(errno));
	if (!sink->settings.format)
		print_caveats(report);
	return !report->failure || FAIL(error, "%s", report->failure);
}

/* A stream that breaks is read up to the damage. A live source that cannot connect has no part. */
static bool take_breakage(struct sink *sink)
{
	if (!sink->reader.run && !sink->settings.folder)
		return false;
	bt_current_thread_clear_error();
	if (reader_start(&sink->reader, NULL, NULL))
		run_add_damage(
			sink->reader.run,
			"A stream of events breaks off, or is damaged; it was read up to there.");
	return true;
}

static enum merge_status take_messages(struct sink *sink, GError **error)
{
	for (unsigned i = 0; i < MESSAGES_PER_TURN; i++) {
		const bt_message *message;
		uint64_t time;
		const enum merge_status status = merge_next(sink->merge, &message, &time);

		if (status != MERGE_MESSAGE)
			return status;
		if (!reader_take(&sink->reader, message, time, error))
			break;
	}
	show_progress(sink->link, sink->reader.packets);
	return MERGE_MESSAGE;
}

bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *component)
{
	struct sink *sink = sink_of(component);
	g_autoptr(GError) error = NULL;
	const enum merge_status status = take_messages(sink, &error);

	if (status == MERGE_AGAIN) {
		(void)fflush(sink->link->output);
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_AGAIN;
	}
	if (status == MERGE_BROKEN && !take_breakage(sink))
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	if (status == MERGE_END && finish(sink, &error))
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
	if (!error)
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
	raise_error(component, error);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
}
