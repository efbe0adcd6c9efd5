#include "analysis/compare/run_profile.h"

#include <string.h>

#include "src/trace/failure.h"
#include "src/trace/side_file.h"

#define NEWEST_SCHEMA 1

static uint64_t number_of(const json_t *object, const char *key)
{
	return (uint64_t)MAX(json_integer_value(json_object_get(object, key)), 0);
}

char *location_key(const json_t *location)
{
	g_autofree char *file = g_path_get_basename(side_get_text(location, "file"));

	return g_strconcat(file, "\n", side_get_text(location, "function"), NULL);
}

/* `grid[0:n]` and `grid[:n]` are one array, and `main:12` and `main:17` one function's kernels. */
static const char *stem_of(struct profile *profile, const char *name)
{
	static GRegex *ending;

	ending =
		ending
			?: g_regex_new(
				   "(\\[[^]]*:[^]]*\\])+$|\\([^()]*:[^():][^()]*\\)$|\\(:\\)$|:\\d+$",
				   G_REGEX_RAW, 0, NULL);

	g_autofree char *stem = g_regex_replace_literal(ending, name, -1, 0, "", 0, NULL);

	return g_string_chunk_insert_const(profile->strings, stem);
}

/* Takes the key. */
static void add_to(GHashTable *amounts, char *key, const struct amount *amount)
{
	struct amount *sum = g_hash_table_lookup(amounts, key);

	if (!sum) {
		g_hash_table_insert(amounts, key, g_memdup2(amount, sizeof(*amount)));
		return;
	}
	g_free(key);
	sum->value += amount->value;
	if (amount->most > sum->most) {
		sum->most = amount->most;
		sum->place = amount->place;
	}
}

struct source {
	const char *section, *table, *name, *column;
	enum measure measure;
};

static void add_row(struct profile *profile, const struct source *source, const json_t *row)
{
	const uint64_t value = number_of(row, source->column);
	const struct amount amount = {source->measure,
				      stem_of(profile, side_get_text(row, source->name)),
				      side_get_text(row, "direction"),
				      json_object_get(row, "place"),
				      value,
				      value};
	g_autofree char *where = location_key(amount.place);

	add_to(profile->variables, g_strdup_printf("%d %s", amount.measure, amount.variable),
	       &amount);
	add_to(profile->rows,
	       g_strdup_printf("%d %s\n%s\n%s", amount.measure, amount.variable, amount.direction,
			       where),
	       &amount);
	profile->totals[source->measure] += value;
}

static const json_t *rows_of(const json_t *report, const char *section, const char *table)
{
	const json_t *tables = json_object_get(
		json_object_get(json_object_get(report, "sections"), section), "tables");

	return json_object_get(json_object_get(tables, table), "rows");
}

static void add_amounts(struct profile *profile)
{
	static const struct source sources[] = {
		{"transfers", "copies", "variable", "count", MEASURE_COPIES},
		{"transfers", "copies", "variable", "bytes", MEASURE_BYTES},
		{"transfers", "copies", "variable", "time_ns", MEASURE_TIME},
		{"transfers", "kernels", "kernel", "count", MEASURE_LAUNCHES},
		{"transfers", "kernels", "kernel", "time_ns", MEASURE_TIME},
		{"lifetimes", "sites", "variable", "times", MEASURE_ALLOCATIONS},
		{"blocks", "allocations", "variable", "times", MEASURE_BLOCKS},
		{"blocks", "allocations", "variable", "bytes", MEASURE_BLOCK_BYTES},
	};
	const json_t *memory = rows_of(profile->report, "lifetimes", "memory");

	for (const struct source *source = sources; source < sources + G_N_ELEMENTS(sources);
	     source++) {
		const json_t *rows = rows_of(profile->report, source->section, source->table);

		profile->is_known[source->measure] = rows;
		for (size_t i = 0; i < json_array_size(rows); i++)
			add_row(profile, source, json_array_get(rows, i));
	}
	profile->is_known[MEASURE_PEAK] = memory;
	for (size_t i = 0; i < json_array_size(memory); i++)
		profile->totals[MEASURE_PEAK] =
			MAX(profile->totals[MEASURE_PEAK],
			    number_of(json_array_get(memory, i), "peak_bytes"));
}

/* How findings fold may change from run to run, so the single ones are compared. */
/* NOLINTNEXTLINE(misc-no-recursion): Jansson bounds the depth. */
static void add_findings(struct profile *profile, const json_t *findings)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		json_t *finding = json_array_get(findings, i);

		add_findings(profile, json_object_get(finding, "parts"));
		add_findings(profile, json_object_get(finding, "effects"));
		if (json_array_size(json_object_get(finding, "parts")) ||
		    json_is_true(json_object_get(finding, "minor")))
			continue;

		char *key = g_strjoin(" ", side_get_text(finding, "id"),
				      stem_of(profile, side_get_text(finding, "variable")), NULL);
		GPtrArray *alike = g_hash_table_lookup(profile->findings, key);

		if (alike)
			g_free(key);
		else
			g_hash_table_insert(profile->findings, key, alike = g_ptr_array_new());
		g_ptr_array_add(alike, finding);
	}
}

static bool refuse(const char *name, const char *bytes, size_t size, const json_error_t *problem,
		   GError **error)
{
	const char *start = bytes + strspn(bytes, " \t\r\n");
	const char *cause = NULL;

	if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff") ||
	    (size > 1 && !bytes[0] != !bytes[1]))
		cause = "is in UTF-16, not UTF-8";
	else if (!*start)
		cause = "is empty";
	else if (*start == '<')
		cause = "is an HTML page";
	else if (*start != '{' && *start != '[')
		cause = strstr(bytes, "offtrace report") ? "is a report in text" : "is not JSON";
	if (cause)
		return fail_with(error, "%s %s; save it with 'offtrace report --format json'", name,
				 cause);
	return fail_with(error, "%s is cut short or damaged (line %d: %s); save it again", name,
			 problem->line, problem->text);
}

bool profile_parse(struct profile *profile, const char *name, const char *bytes, size_t size,
		   GError **error)
{
	const size_t mark = g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0;
	json_error_t problem;

	*profile = (struct profile){
		.report = json_loadb(bytes + mark, size - mark, 0, &problem),
		.rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.findings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)g_ptr_array_unref),
		.strings = g_string_chunk_new(4096)};
	if (!profile->report)
		return refuse(name, bytes + mark, size - mark, &problem, error);
	if (number_of(profile->report, "schema") > NEWEST_SCHEMA)
		return fail_with(error, "%s has a newer schema than %d; use a newer offtrace", name,
				 NEWEST_SCHEMA);
	if (!number_of(profile->report, "schema") ||
	    !json_is_array(json_object_get(profile->report, "findings")) ||
	    !json_is_object(json_object_get(profile->report, "totals")))
		return fail_with(
			error,
			"%s is JSON, but no report; save one with 'offtrace report --format json'",
			name);
	add_amounts(profile);
	add_findings(profile, json_object_get(profile->report, "findings"));
	return true;
}

void profile_clear(struct profile *profile)
{
	if (!profile->strings)
		return;
	json_decref(profile->report);
	g_hash_table_unref(profile->rows);
	g_hash_table_unref(profile->variables);
	g_hash_table_unref(profile->findings);
	g_string_chunk_free(profile->strings);
}
