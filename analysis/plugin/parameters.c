#include "analysis/plugin/parameters.h"

#include <unistd.h>

#include "analysis/report/suppress.h"
#include "analysis/util/failure.h"

#define ANALYSIS_ADDRESS(name) &name##_analysis,
#define FORMAT_ADDRESS(name) &name##_format,
#define SPACED_NAME(name) " " #name

static const struct analysis *const report_analyses[] = {REPORT_ANALYSES(ANALYSIS_ADDRESS)};
static const struct analysis *const views[] = {VIEWS(ANALYSIS_ADDRESS)};
static const struct format *const formats[] = {FORMATS(FORMAT_ADDRESS)};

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
			       FAIL(error, "the parameter '%s' must be %s", key,
				    known_parameters[i].type_name);
	return FAIL(error, "unknown parameter '%s'; see `babeltrace2 help sink.offtrace.report`",
		    key);
}

static bt_value_map_foreach_entry_const_func_status check_entry(const char *key,
								const bt_value *value, void *error)
{
	return check_parameter(key, value, error)
		       ? BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_OK
		       : BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_INTERRUPT;
}

static const bt_value *get(const struct settings *settings, const char *key)
{
	return bt_value_map_borrow_entry_value_const(settings->parameters, key);
}

static const char *get_string(const struct settings *settings, const char *key)
{
	return get(settings, key) ? bt_value_string_get(get(settings, key)) : NULL;
}

static bool get_bool(const struct settings *settings, const char *key, bool otherwise)
{
	return get(settings, key) ? bt_value_bool_get(get(settings, key)) : otherwise;
}

static uint64_t get_time(const struct settings *settings, const char *key, uint64_t otherwise)
{
	const bt_value *value = get(settings, key);

	return value ? (uint64_t)MAX(bt_value_integer_signed_get(value), 0) : otherwise;
}

static bool wants_colour(FILE *output)
{
	return isatty(fileno(output)) && !*(g_getenv("NO_COLOR") ?: "") &&
	       g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static const struct analysis *find_analysis(const struct analysis *const *list, size_t count,
					    const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (g_str_equal(list[i]->name, name))
			return list[i];
	return NULL;
}

static bool choose_analyses(struct settings *settings, const char *only, GError **error)
{
	g_auto(GStrv) names = g_strsplit(only ?: "", ",", 0);

	if (only && !*names)
		return FAIL(error,
			    "no analysis is named; choose from:" REPORT_ANALYSES(SPACED_NAME));
	for (char **name = names; *name; name++)
		if (!find_analysis(report_analyses, G_N_ELEMENTS(report_analyses),
				   g_strstrip(*name)))
			return FAIL(
				error,
				"unknown analysis '%s'; choose from:" REPORT_ANALYSES(SPACED_NAME),
				*name);
	for (size_t i = 0; i < G_N_ELEMENTS(report_analyses); i++)
		if (!only || g_strv_contains((const char *const *)names, report_analyses[i]->name))
			g_ptr_array_add(settings->analyses, (void *)report_analyses[i]);
	return true;
}

static bool choose_format(struct settings *settings, const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (g_str_equal(formats[i]->name, name))
			settings->format = formats[i];
	if (!settings->format)
		return FAIL(error, "unknown format '%s'; choose from:" FORMATS(SPACED_NAME), name);
	if (settings->format->collector)
		g_ptr_array_add(settings->analyses, (void *)settings->format->collector);
	return true;
}

static bool set_up_report(struct settings *settings, const char *class_name, GError **error)
{
	const bool is_whole_report = g_str_equal(class_name, "report");
	const char *suppress = get_string(settings, "suppress");
	const char *only = is_whole_report ? get_string(settings, "only") : class_name;

	settings->options.is_chosen = only != NULL;
	if (!choose_analyses(settings, only, error) ||
	    !choose_format(settings, get_string(settings, "format") ?: "text", error))
		return false;
	if (suppress)
		settings->suppressions = suppressions_load(suppress, error);
	return !suppress || settings->suppressions;
}

static bool set_up_view(struct settings *settings, const struct analysis *view, GError **error)
{
	g_ptr_array_add(settings->analyses, (void *)view);
	return view != &why_analysis || *settings->options.variable ||
	       FAIL(error, "no variable is named");
}

bool settings_parse(struct settings *settings, const char *class_name, const bt_value *parameters,
		    FILE *output, GError **error)
{
	const struct analysis *view = find_analysis(views, G_N_ELEMENTS(views), class_name);

	if (bt_value_map_foreach_entry_const(parameters, check_entry, error))
		return false;
	bt_value_get_ref(parameters);
	settings->parameters = parameters;
	settings->options = (struct options){
		.output = output,
		.colour = get_bool(settings, "color", wants_colour(output)),
		.all = get_bool(settings, "all", false),
		.variable = get_string(settings, "variable") ?: "",
		.from = get_time(settings, "from", 0),
		.to = get_time(settings, "to", UINT64_MAX),
	};
	settings->folder = get_string(settings, "folder");
	settings->damage = get(settings, "damage");
	settings->analyses = g_ptr_array_new_null_terminated(1, NULL, true);
	return view ? set_up_view(settings, view, error)
		    : set_up_report(settings, class_name, error);
}

void settings_clear(struct settings *settings)
{
	g_clear_pointer(&settings->analyses, g_ptr_array_unref);
	g_clear_pointer(&settings->suppressions, g_ptr_array_unref);
	g_clear_pointer(&settings->parameters, bt_value_put_ref);
}
