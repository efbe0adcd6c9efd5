/* The methods of a Babeltrace sink that feeds a struct reader, and leaves the report in it. */
#ifndef OFFTRACE_DECODE_SINK_H
#define OFFTRACE_DECODE_SINK_H

#include "analysis/decode/reader.h"

bt_component_class_get_supported_mip_versions_method_status
sink_list_protocols(bt_self_component_class_sink *class, const bt_value *parameters, void *data,
		    bt_logging_level level, bt_integer_range_set_unsigned *versions);

/* `reader` must outlive the component. */
bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *component, bt_self_component_sink_configuration *unused,
		const bt_value *parameters, void *reader);

/* Each connection adds a port, so there is always a free one. */
bt_component_class_port_connected_method_status
sink_port_connected(bt_self_component_sink *component, bt_self_component_port_input *port,
		    const bt_port_output *other);

bt_component_class_sink_graph_is_configured_method_status
sink_graph_is_configured(bt_self_component_sink *component);

bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *component);

void sink_finalize(bt_self_component_sink *component);

struct reader *sink_reader(bt_self_component_sink *component);
void sink_raise_error(bt_self_component_sink *component, const GError *error);

#endif
