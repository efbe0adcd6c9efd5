#include "analysis/plugin/parameters.h"

#include "analysis/output/terminal.h"
#include "src/trace/failure.h"

static const struct {
	const char *key;
	bt_value_type type;
	const char *type_name;
} known_parameters[] = {
	{"format", BT_VALUE_TYPE_STRING, "a string"},
	{"only", BT_VALUE_TYPE_STRING, "a string"},
	{"suppress", BT_VALUE_TYPE_STRING, "a string"},
	{"folder", BT_VALUE_TYPE_STRING, "a string"},
	{"variable", BT_VALUE_TYPE_STRING, "a string"},
	{"phase", BT_VALUE_TYPE_STRING, "a string"},
	{"all", BT_VALUE_TYPE_BOOL, "a boolean"},
	{"color", BT_VALUE_TYPE_BOOL, "a boolean"},
	{"from", BT_VALUE_TYPE_SIGNED_INTEGER, "an integer"},
	{"to", BT_VALUE_TYPE_SIGNED_INTEGER, "an integer"},
	{"damage", BT_VALUE_TYPE_ARRAY, "an array"},
};

static bool check_parameter(const char *key, const bt_value *value, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(known_parameters); i++)
		if (g_str_equal(key, known_parameters[i].key))
			return bt_value_get_type(value) == known_parameters[i].type ||
			       fail_with(error, "the parameter '%s' must be %s", key,
					 known_parameters[i].type_name);
	return fail_with(
		error, "unknown parameter '%s'; see `babeltrace2 help sink.offtrace.report`", key);
}

static bt_value_map_foreach_entry_const_func_status check_entry(const char *key,
								const bt_value *value, void *error)
{
	return check_parameter(key, value, error)
		       ? BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_OK
		       : BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_INTERRUPT;
}

static const char *get_string(const bt_value *map, const char *key)
{
	const bt_value *value = bt_value_map_borrow_entry_value_const(map, key);

	return value ? bt_value_string_get(value) : NULL;
}

static bool get_bool(const bt_value *map, const char *key, bool otherwise)
{
	const bt_value *value = bt_value_map_borrow_entry_value_const(map, key);

	return value ? bt_value_bool_get(value) : otherwise;
}

static uint64_t get_time(const bt_value *map, const char *key, uint64_t otherwise)
{
	const bt_value *value = bt_value_map_borrow_entry_value_const(map, key);

	return value ? (uint64_t)MAX(bt_value_integer_signed_get(value), 0) : otherwise;
}

bool parameters_parse(const bt_value *map, struct request *request, struct reader *reader,
		      GError **error)
{
	if (bt_value_map_foreach_entry_const(map, check_entry, error))
		return false;
	request->only = get_string(map, "only");
	request->format_name = get_string(map, "format");
	request->suppress_path = get_string(map, "suppress");
	request->options = (struct options){
		.output = stdout,
		.colour = get_bool(map, "color", terminal_wants_colour(stdout)),
		.all = get_bool(map, "all", false),
		.variable = get_string(map, "variable") ?: "",
		.from = get_time(map, "from", 0),
		.to = get_time(map, "to", 0),
		.phase = get_string(map, "phase"),
	};
	reader->folder = get_string(map, "folder");
	return true;
}

GPtrArray *parameters_list_damage(const bt_value *map)
{
	const bt_value *array = bt_value_map_borrow_entry_value_const(map, "damage");
	GPtrArray *sentences = g_ptr_array_new();

	for (uint64_t i = 0; array && i < bt_value_array_get_length(array); i++) {
		const bt_value *sentence = bt_value_array_borrow_element_by_index_const(array, i);

		if (bt_value_is_string(sentence))
			g_ptr_array_add(sentences, (void *)bt_value_string_get(sentence));
	}
	return sentences;
}
