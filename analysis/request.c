#include "analysis/request.h"

#include <errno.h>

#include "analysis/output/terminal.h"
#include "analysis/report/fold.h"
#include "analysis/report/suppress.h"
#include "src/trace/failure.h"

#define ANALYSIS_ADDRESS(name) &name##_analysis,
#define FORMAT_ADDRESS(name) &name##_format,

static const struct analysis *const checks[] = {CHECKS(ANALYSIS_ADDRESS) NULL};
static const struct analysis *const views[] = {VIEWS(ANALYSIS_ADDRESS) NULL};
static const struct format *const formats[] = {FORMATS(FORMAT_ADDRESS)};

/* The place of the list's NULL is the picture's. */
G_STATIC_ASSERT(G_N_ELEMENTS(checks) <= MAX_ANALYSES);

static const struct analysis *find_analysis(const struct analysis *const *list, const char *name)
{
	while (*list && !g_str_equal((*list)->name, name))
		list++;
	return *list;
}

static bool choose_checks(struct request *request, const char *only, GError **error)
{
	g_auto(GStrv) names = g_strsplit(only ?: "", ",", 0);
	const struct analysis **chosen = request->analyses;

	if (only && !*names)
		return fail_with(error, "no analysis is named; choose from:" CHECKS(SPACED_NAME));
	for (char **name = names; *name; name++)
		if (!find_analysis(checks, g_strstrip(*name)))
			return fail_with(error,
					 "unknown analysis '%s'; choose from:" CHECKS(SPACED_NAME),
					 *name);
	for (const struct analysis *const *check = checks; *check; check++)
		if (!only || g_strv_contains((const char *const *)names, (*check)->name))
			*chosen++ = *check;
	*chosen = request->format->needs_picture ? &picture_collector : NULL;
	request->options.is_chosen = only != NULL;
	return true;
}

static bool choose_format(struct request *request, const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (g_str_equal(formats[i]->name, name))
			request->format = formats[i];
	return request->format ||
	       fail_with(error, "unknown format '%s'; choose from:" FORMATS(SPACED_NAME), name);
}

/* The file may name a finding of any check, whether that runs or not. */
static bool load_suppressions(struct request *request, GError **error)
{
	g_autoptr(GPtrArray) ids = g_ptr_array_new_null_terminated(1, NULL, true);

	for (const struct analysis *const *check = checks; *check; check++)
		for (const struct finding_kind *kind = (*check)->findings; kind && kind->id; kind++)
			g_ptr_array_add(ids, (void *)kind->id);
	request->suppressions =
		suppressions_load(request->suppress_path, (const char *const *)ids->pdata, error);
	return request->suppressions;
}

bool request_prepare(struct request *request, GError **error)
{
	request->analyses[0] = find_analysis(views, request->name);
	if (request->analyses[0])
		return request->analyses[0] != &why_analysis || *request->options.variable ||
		       fail_with(error, "no variable is named");
	return choose_format(request, request->format_name ?: "text", error) &&
	       choose_checks(request,
			     g_str_equal(request->name, "report") ? request->only : request->name,
			     error) &&
	       (!request->suppress_path || load_suppressions(request, error));
}

void request_clear(struct request *request)
{
	g_clear_pointer(&request->suppressions, g_ptr_array_unref);
}

/* A view's own output may be for a program, so what the trace lacks goes beside it. */
static void print_caveats(const struct report *report)
{
	const struct options options = {.output = stderr};

	FOR_EACH(const char, caveat, report->caveats)
		terminal_print_line(&options, STYLE_PLAIN, "offtrace: %s", caveat);
}

bool request_answer(const struct request *request, struct report *report, GError **error)
{
	FILE *output = request->options.output;

	if (request->format && report->failure)
		return fail_with(error, "%s", report->failure);
	if (request->suppressions)
		suppressions_apply(request->suppressions, report);
	report_fold(report);
	if (request->format)
		request->format->write(report, &request->options);
	if (fflush(output) != 0 || ferror(output))
		return fail_with(error, "cannot write the output: %s", g_strerror(errno));
	if (!request->format)
		print_caveats(report);
	return !report->failure || fail_with(error, "%s", report->failure);
}
