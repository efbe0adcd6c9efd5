#include "analysis/report/place.h"

#include <glib.h>
#include <string.h>

struct place *place_copy(const struct place *place)
{
	if (!place)
		return NULL;

	struct place *copy = g_malloc(sizeof(*copy) + strlen(place->text) + strlen(place->file) +
				      strlen(place->function) + strlen(place->object) + 4);
	const char **strings[] = {&copy->text, &copy->file, &copy->function, &copy->object};
	char *next = (char *)(copy + 1);

	*copy = *place;
	for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
		const char *original = *strings[i];

		*strings[i] = next;
		next = g_stpcpy(next, original) + 1;
	}
	return copy;
}
