#include "analysis/report/place.h"

#include <string.h>

static size_t strings_size(const struct place *place)
{
	return strlen(place->text) + strlen(place->file) + strlen(place->function) +
	       strlen(place->object) + 4;
}

/* Moves the place's strings to `next`, and returns where they end. */
static char *move_strings(struct place *place, char *next)
{
	const char **strings[] = {&place->text, &place->file, &place->function, &place->object};

	for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
		const char *original = *strings[i];

		*strings[i] = next;
		next = g_stpcpy(next, original) + 1;
	}
	return next;
}

struct place *place_copy(const struct place *place)
{
	if (!place)
		return NULL;

	const size_t count = 1 + (size_t)place->caller_count;
	size_t size = count * sizeof(*place) + strings_size(place);

	for (size_t i = 0; i < place->caller_count; i++)
		size += strings_size(&place->callers[i]);

	struct place *copy = g_malloc(size);
	char *next = (char *)(copy + count);

	for (size_t i = 0; i < count; i++) {
		copy[i] = i ? place->callers[i - 1] : *place;
		next = move_strings(&copy[i], next);
	}
	copy->callers = copy + 1;
	return copy;
}

void place_append_key(const struct place *place, GString *key)
{
	g_string_append_printf(key, "\n%s\n%s", place->file, place->text);
	for (size_t i = 0; i < place->caller_count; i++)
		g_string_append_printf(key, "\t%s\t%s", place->callers[i].file,
				       place->callers[i].text);
}

size_t places_shared_callers(const struct place *one, const struct place *other)
{
	size_t count = 0;

	while (count < MIN(one->caller_count, other->caller_count) &&
	       g_str_equal(one->callers[count].text, other->callers[count].text))
		count++;
	return count;
}

const struct place *place_parting_caller(const struct place *place, const struct place *other,
					 const struct place *deepest)
{
	const size_t depth = places_shared_callers(place, other);

	if (!g_str_equal(other->text, place->text) || depth == place->caller_count)
		return deepest;
	return !deepest || deepest < &place->callers[depth] ? &place->callers[depth] : deepest;
}

static bool is_all_of(const char *text, size_t length, GPatternSpec *pattern)
{
	g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);

	return length && g_pattern_spec_match_string(pattern, valid);
}

/* "ns::Grid<int>::resize(int)" answers to "Grid<int>::resize" and to "resize" too. */
static bool function_answers_to(const char *name, GPatternSpec *pattern)
{
	for (; name; name = strstr(name, "::") ? strstr(name, "::") + 2 : NULL)
		if (is_all_of(name, strlen(name), pattern) ||
		    is_all_of(name, strcspn(name, "("), pattern) ||
		    (!strstr(name, "::") && is_all_of(name, strcspn(name, "<("), pattern)))
			return true;
	return false;
}

bool place_answers_to(const struct place *place, GPatternSpec *pattern)
{
	return is_all_of(place->text, strlen(place->text), pattern) ||
	       function_answers_to(place->function, pattern);
}

bool place_is_called_from(const struct place *place, GPatternSpec *pattern)
{
	for (size_t i = 0; i < place->caller_count; i++)
		if (place_answers_to(&place->callers[i], pattern))
			return true;
	return false;
}
