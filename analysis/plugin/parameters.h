/* A sink's parameters, as doc/report.md lists them. The strings that come out belong to the map. */
#ifndef OFFTRACE_PLUGIN_PARAMETERS_H
#define OFFTRACE_PLUGIN_PARAMETERS_H

#include "analysis/decode/reader.h"
#include "analysis/request.h"

bool parameters_parse(const bt_value *map, struct request *request, struct reader *reader,
		      GError **error);

/* For a map that has been parsed. The caller frees the array. */
GPtrArray *parameters_list_damage(const bt_value *map);

#endif
