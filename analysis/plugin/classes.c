/* What Babeltrace looks for in offtrace.so: a sink class for each check and view. */
#include "analysis/decode/sink.h"
#include "analysis/plugin/parameters.h"

struct printer {
	struct reader reader; /* First, so that the sink's reader leads here. */
	struct request request;
	const bt_value *parameters;
};

static void printer_free(struct printer *printer)
{
	g_clear_pointer(&printer->reader.report, report_free);
	if (printer->reader.damage)
		g_ptr_array_unref((GPtrArray *)printer->reader.damage);
	request_clear(&printer->request);
	bt_value_put_ref(printer->parameters);
	g_free(printer);
}

/* The class's name chooses what it does. */
static bt_component_class_initialize_method_status
initialize(bt_self_component_sink *component, bt_self_component_sink_configuration *configuration,
	   const bt_value *parameters, G_GNUC_UNUSED void *data)
{
	bt_component_class_initialize_method_status status =
		BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	struct printer *printer = g_new0(struct printer, 1);
	struct request *request = &printer->request;
	g_autoptr(GError) error = NULL;

	bt_value_get_ref(parameters);
	printer->parameters = parameters;
	printer->reader =
		(struct reader){.analyses = request->analyses, .options = &request->options};
	request->name = bt_component_class_get_name(
		bt_component_borrow_class_const(bt_self_component_as_component(
			bt_self_component_sink_as_self_component(component))));
	if (parameters_parse(parameters, request, &printer->reader, &error) &&
	    request_prepare(request, &error)) {
		printer->reader.damage = parameters_list_damage(parameters);
		status = sink_initialize(component, configuration, parameters, &printer->reader);
	} else {
		sink_raise_error(component, error);
	}
	if (status != BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK)
		printer_free(printer);
	return status;
}

static bt_component_class_sink_consume_method_status consume(bt_self_component_sink *component)
{
	const bt_component_class_sink_consume_method_status status = sink_consume(component);
	const struct printer *printer = (struct printer *)sink_reader(component);
	g_autoptr(GError) error = NULL;

	if (!printer->reader.report ||
	    request_answer(&printer->request, printer->reader.report, &error))
		return status;
	sink_raise_error(component, error);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
}

static void finalize(bt_self_component_sink *component)
{
	sink_finalize(component);
	printer_free((struct printer *)sink_reader(component));
}

#define HELP \
	"Parameters:\n" \
	"  format=NAME             the form of a report:" FORMATS( \
		SPACED_NAME) "\n" \
			     "  only=\"NAME,...\"         the analyses that `report` runs\n" \
			     "  all=yes                 fold nothing away\n" \
			     "  suppress=\"FILE\"         a file of id:pattern lines\n" \
			     "  color=yes|no            the default is colour on a terminal\n" \
			     "  variable=\"NAME\"         for `why`\n" \
			     "  from=NS, to=NS          for `timeline`: nanoseconds after the first event"

/* clang-format off */
#define DEFINE_SINK(name, description) \
	BT_PLUGIN_SINK_COMPONENT_CLASS(name, consume); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_DESCRIPTION(name, description); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_HELP(name, HELP); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(name, sink_list_protocols); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_INITIALIZE_METHOD(name, initialize); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_INPUT_PORT_CONNECTED_METHOD(name, sink_port_connected); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_GRAPH_IS_CONFIGURED_METHOD(name, sink_graph_is_configured); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_FINALIZE_METHOD(name, finalize);
#define DEFINE_CHECK_SINK(name) DEFINE_SINK(name, "Print the report of `offtrace report --only " #name "`.")
#define DEFINE_VIEW_SINK(name) DEFINE_SINK(name, "Print what `offtrace " #name "` prints.")

/* Babeltrace's macros define functions for it to look up, and declare none of them. */
#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
BT_PLUGIN_MODULE();
#pragma GCC visibility pop

BT_PLUGIN(offtrace);
BT_PLUGIN_DESCRIPTION("Analyses of OpenMP offloading, for traces of the offtrace runtime");

DEFINE_SINK(report, "Run every analysis in one pass, and print the report.")
CHECKS(DEFINE_CHECK_SINK)
VIEWS(DEFINE_VIEW_SINK)
/* clang-format on */
