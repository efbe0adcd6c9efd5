#include "analysis/report/finding.h"

#include "analysis/util/words.h"

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {"error", "warning", "note"};

	return names[severity];
}

static void location_clear(void *location)
{
	g_free(((struct location *)location)->place);
	g_free(((struct location *)location)->role);
}

struct finding *finding_new_empty(const char *id, enum severity severity)
{
	struct finding *finding = g_new(struct finding, 1);

	*finding =
		(struct finding){.id = id,
				 .severity = severity,
				 .count = 1,
				 .processes = g_ptr_array_new(),
				 .locations = g_array_new(false, false, sizeof(struct location))};
	g_array_set_clear_func(finding->locations, location_clear);
	return finding;
}

void finding_free(struct finding *finding)
{
	g_free(finding->place);
	g_free(finding->variable);
	g_free(finding->message);
	g_free(finding->fix);
	g_array_unref(finding->locations);
	g_ptr_array_unref(finding->processes);
	table_free(finding->detail);
	g_free(finding);
}

void finding_add_location(struct finding *finding, const struct place *place, char *role)
{
	g_array_append_vals(finding->locations, &(struct location){place_copy(place), role}, 1);
}

void finding_set_fix(struct finding *finding, const char *fix, ...)
{
	g_free(finding->fix);
	finding->fix = FORMAT_ARGUMENTS(fix);
}
