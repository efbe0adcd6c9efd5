#include "analysis/report/finding.h"

#include <inttypes.h>

static const struct {
	const char *id;
	enum severity severity;
} kinds[] = {
#define DESCRIBE_KIND(constant, id, severity) {id, SEVERITY_##severity},
	FINDING_KINDS(DESCRIBE_KIND)};

const char *finding_kind_id(enum finding_kind kind)
{
	return kinds[kind].id;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {"error", "warning", "note"};

	return names[severity];
}

static void location_clear(void *location)
{
	g_free(((struct location *)location)->role);
}

struct finding *finding_new(enum finding_kind kind, const struct process *process,
			    const struct site *site, const char *variable, const char *message, ...)
{
	struct finding *finding = g_new0(struct finding, 1);
	va_list arguments;

	finding->kind = kind;
	finding->severity = kinds[kind].severity;
	finding->place = site && site->id ? site->place : NULL;
	finding->variable = g_strdup(variable);
	finding->count = 1;
	finding->locations = g_array_new(false, false, sizeof(struct location));
	g_array_set_clear_func(finding->locations, location_clear);
	finding->processes = g_ptr_array_new();
	g_ptr_array_add(finding->processes, (void *)process);
	va_start(arguments, message);
	finding->message = g_strdup_vprintf(message, arguments);
	va_end(arguments);
	return finding;
}

void finding_free(struct finding *finding)
{
	g_free(finding->variable);
	g_free(finding->message);
	g_free(finding->fix);
	g_array_unref(finding->locations);
	g_ptr_array_unref(finding->processes);
	table_free(finding->detail);
	g_free(finding);
}

void finding_add_site(struct finding *finding, const struct site *site, const char *role, ...)
{
	struct location location = {site->place,  site->file, site->name,
				    site->object, site->line, NULL};
	va_list arguments;

	va_start(arguments, role);
	location.role = g_strdup_vprintf(role, arguments);
	va_end(arguments);
	g_array_append_val(finding->locations, location);
}

void finding_add_file(struct finding *finding, const char *file, uint32_t line, const char *role,
		      ...)
{
	const struct run *run = ((const struct process *)finding->processes->pdata[0])->run;
	const char *name = *file ? path_last_part(file) : "?";
	g_autofree char *place = line ? g_strdup_printf("%s:%" PRIu32, name, line) : g_strdup(name);
	struct location location = {
		run_intern(run, place), run_intern(run, file), "", "", line, NULL};
	va_list arguments;

	va_start(arguments, role);
	location.role = g_strdup_vprintf(role, arguments);
	va_end(arguments);
	g_array_append_val(finding->locations, location);
}

void finding_set_fix(struct finding *finding, const char *fix, ...)
{
	va_list arguments;

	g_free(finding->fix);
	va_start(arguments, fix);
	finding->fix = g_strdup_vprintf(fix, arguments);
	va_end(arguments);
}
