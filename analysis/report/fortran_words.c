#include "analysis/report/fortran_words.h"

#include "src/util/for_each.h"
#include "src/util/fortran.h"

static bool is_in_fortran(const struct finding *finding)
{
	FOR_EACH_ITEM(const struct location, location, finding->locations)
		if (location->place->line)
			return source_is_fortran(location->place->file,
						 strlen(location->place->file));
	return false;
}

static void translate(char **sentence)
{
	static const char *const words[][2] = {
		{".MEMBER[0:LENGTH]", "%COMPONENT"},
		{"->MEMBER[0:LENGTH]", "%COMPONENT"},
		{"through the member", "through the component"},
		{"[0:LENGTH]", ""},
		{"[first:length], counted in elements", "(first:last)"},
		{"#pragma omp", "!$omp"},
		{"exit data map(", "!$omp target exit data map("},
		{"with enter data map(", "with !$omp target enter data map("},
		{"target update to(", "!$omp target update to("},
		{"target update from(", "!$omp target update from("},
		{"before the free", "before the deallocate"},
		{"before the realloc", "before the deallocate"},
		{"the pointer to NULL", "the pointer to c_null_ptr"},
		{"every file that has device code, through a common header",
		 "every program unit that has device code, through a common module"},
	};
	GString *text = g_string_new(*sentence);

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		g_string_replace(text, words[i][0], words[i][1], 0);
	g_string_replace(text, "target !$omp target", "!$omp target", 0);
	g_free(*sentence);
	*sentence = g_string_free(text, FALSE);
}

void finding_speak_fortran(struct finding *finding)
{
	if (!is_in_fortran(finding))
		return;
	if (finding->fix)
		translate(&finding->fix);
	FOR_EACH_ITEM(struct location, location, finding->locations) {
		g_autoptr(GString) role = g_string_new(location->role);

		g_string_replace(role, "malloc gave", "allocate gave", 0);
		g_free(location->role);
		location->role = g_strdup(role->str);
	}
}
