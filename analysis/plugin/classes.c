/* What Babeltrace looks for in offtrace.so: a sink class for each analysis and view. */
#include "analysis/model/analysis.h"
#include "analysis/decode/sink.h"

#define HELP \
	"Parameters:\n" \
	"  format=text|json|html   the form of a report\n" \
	"  only=\"NAME,...\"         the analyses that `report` runs\n" \
	"  all=yes                 fold nothing away\n" \
	"  suppress=\"FILE\"         a file of id:pattern lines\n" \
	"  color=yes|no            the default is colour on a terminal\n" \
	"  variable=\"NAME\"         for `why`\n" \
	"  from=NS, to=NS          for `timeline`: nanoseconds after the first event"

/* clang-format off */
#define DEFINE_SINK(name, description) \
	BT_PLUGIN_SINK_COMPONENT_CLASS(name, sink_consume); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_DESCRIPTION(name, description); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_HELP(name, HELP); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(name, sink_list_protocols); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_INITIALIZE_METHOD(name, sink_initialize); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_INPUT_PORT_CONNECTED_METHOD(name, sink_port_connected); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_GRAPH_IS_CONFIGURED_METHOD(name, sink_graph_is_configured); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_FINALIZE_METHOD(name, sink_finalize);
#define DEFINE_ANALYSIS_SINK(name) DEFINE_SINK(name, "Print the report of `offtrace report --only " #name "`.")
#define DEFINE_VIEW_SINK(name) DEFINE_SINK(name, "Print what `offtrace " #name "` prints.")

/* Babeltrace's macros define functions for it to look up, and declare none of them. */
#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
BT_PLUGIN_MODULE();
#pragma GCC visibility pop

BT_PLUGIN(offtrace);
BT_PLUGIN_DESCRIPTION("Analyses of OpenMP offloading, for traces of the offtrace runtime");

DEFINE_SINK(report, "Run every analysis in one pass, and print the report.")
REPORT_ANALYSES(DEFINE_ANALYSIS_SINK)
VIEWS(DEFINE_VIEW_SINK)
/* clang-format on */
