/* Builds a Babeltrace graph from a trace to one of the plugin's sinks, and runs it. */
#ifndef OFFTRACE_CLI_READ_BABELTRACE_H
#define OFFTRACE_CLI_READ_BABELTRACE_H

#include <babeltrace2/babeltrace.h>

#include "analysis/plugin/link.h"
#include "src/trace/survey.h"

struct graph;

/* The sink checks its parameters here. Returns NULL on an error. `link` must outlive the graph. */
struct graph *graph_new(const char *sink_class, const bt_value *parameters, bool is_for_ctf_2,
			struct sink_link *link, GError **error);
void graph_free(struct graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bt_value, bt_value_put_ref)

bool graph_add_folder(struct graph *graph, const struct survey *folder, GError **error);

/* net://RELAY/host/HOST/SESSION */
bool graph_add_live_session(struct graph *graph, const char *url, GError **error);

bool graph_run(struct graph *graph, GError **error);

/* A new array value. */
bt_value *value_from_strings(const GPtrArray *strings);

#endif
