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

static void link_clear(void *link)
{
	g_free(((struct link *)link)->variable);
	g_free(((struct link *)link)->place);
}

struct finding *finding_new_empty(const char *id, enum severity severity)
{
	struct finding *finding = g_new(struct finding, 1);

	*finding = (struct finding){
		.id = id,
		.severity = severity,
		.count = 1,
		.processes = g_ptr_array_new(),
		.phases = g_ptr_array_new(),
		.locations = g_array_new(false, false, sizeof(struct location)),
		.shared_key = g_string_new(NULL),
		.links = g_array_new(false, false, sizeof(struct link)),
		.parts = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
		.effects = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free)};
	g_array_set_clear_func(finding->links, link_clear);
	g_array_set_clear_func(finding->locations, location_clear);
	return finding;
}

void finding_free(struct finding *finding)
{
	g_free(finding->place);
	g_free(finding->variable);
	g_free(finding->expression);
	g_free(finding->message);
	g_free(finding->fix);
	g_array_unref(finding->locations);
	g_ptr_array_unref(finding->processes);
	g_ptr_array_unref(finding->phases);
	table_free(finding->detail);
	g_string_free(finding->shared_key, true);
	g_free(finding->shared_message);
	g_array_unref(finding->links);
	g_ptr_array_unref(finding->parts);
	g_ptr_array_unref(finding->effects);
	g_free(finding);
}

void finding_add_location(struct finding *finding, const struct place *place, char *role)
{
	g_array_append_vals(finding->locations, &(struct location){place_copy(place), role, NULL},
			    1);
}

void finding_set_fix(struct finding *finding, const char *fix, ...)
{
	g_free(finding->fix);
	finding->fix = FORMAT_ARGUMENTS(fix);
}

void finding_set_shared_role(struct finding *finding, const char *role)
{
	g_array_index(finding->locations, struct location, finding->locations->len - 1)
		.shared_role = role;
}

void finding_share_text(struct finding *finding, const char *text, ...)
{
	g_autofree char *part = FORMAT_ARGUMENTS(text);

	g_string_append_printf(finding->shared_key, "\n%s", part);
}

/* An unknown place says nothing of a cause, so there the variable must be the same too. */
void finding_share_line(struct finding *finding, const struct place *place)
{
	finding_share_text(finding, "%s\n%s\n%s", place->file, place->text,
			   g_str_equal(place->text, "?") ? finding->variable ?: "" : "");
}

void finding_share_stack(struct finding *finding, const struct place *place)
{
	finding_share_line(finding, place);
	place_append_key(place, finding->shared_key);
}

void finding_set_shared_message(struct finding *finding, const char *text, ...)
{
	g_free(finding->shared_message);
	finding->shared_message = FORMAT_ARGUMENTS(text);
}

void finding_link(struct finding *finding, enum relation relation, const char *id,
		  const char *variable, const struct place *place)
{
	const struct link link = {relation, id, g_strdup(variable), place_copy(place)};

	g_array_append_val(finding->links, link);
}

void finding_add_phase(struct finding *finding, const char *name)
{
	const char *interned = g_intern_string(name);

	if (finding->phases->len < MOST_PHASES &&
	    !g_ptr_array_find(finding->phases, interned, NULL))
		g_ptr_array_add(finding->phases, (char *)interned);
}

void finding_add_up(struct finding *finding, const struct finding *other)
{
	FOR_EACH(const char, phase, other->phases)
		finding_add_phase(finding, phase);
	if (!finding->mapping) {
		finding->mapping = other->mapping;
		finding->mapping_process = other->mapping_process;
	}
	finding->count = add_capped(finding->count, other->count);
	finding->bytes = add_capped(finding->bytes, other->bytes);
	finding->nanoseconds = add_capped(finding->nanoseconds, other->nanoseconds);
	finding->smallest = MIN(finding->smallest, other->smallest);
	finding->largest = MAX(finding->largest, other->largest);
	finding->is_minor &= other->is_minor;
	FOR_EACH(void, process, other->processes)
		if (element_or_null(finding->processes, finding->processes->len - 1) != process)
			g_ptr_array_add(finding->processes, process);
}

GPtrArray *finding_variables(const struct finding *finding)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *variables = g_ptr_array_new_null_terminated(1, NULL, true);

	if (!finding->parts->len && finding->variable)
		g_ptr_array_add(variables, finding->variable);
	FOR_EACH(const struct finding, part, finding->parts)
		if (part->variable && g_hash_table_add(seen, part->variable))
			g_ptr_array_add(variables, part->variable);
	return variables;
}
