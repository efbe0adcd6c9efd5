/* `offtrace why`: every step that touched the mappings of one variable, line or function. */
#include "analysis/views/narrative.h"

#include <string.h>

#include "analysis/output/text_parts.h"
#include "analysis/util/tally.h"
#include "analysis/util/words.h"
#include "src/util/fortran.h"

/* After this many lines, a step is shown only if it is the first of its kind at its site. */
#define UNFOLDED_LINES 200
#define SUGGESTED_NAMES 20
#define CALLER_INDENT 14

enum match {
	MATCH_UNTRIED,
	MATCH_NO,
	MATCH_YES,
};

struct why {
	const struct options *options;
	struct slot slot;
	struct tally kinds;
	GHashTable *other_names;
	char *in_lower_case; /* As flang spells every name. */
	GPatternSpec *place_pattern;
	uint64_t shown, folded;
	uint64_t told_construct; /* The start of the last one whose callers were shown. */
};

struct kind_of_step {
	const struct site *site, *variable;
	uint64_t event, detail;
};

static void *create(G_GNUC_UNUSED const struct run *run, const struct options *options,
		    struct slot slot)
{
	struct why *self = g_new0(struct why, 1);

	self->options = options;
	self->slot = slot;
	self->other_names = g_hash_table_new(g_str_hash, g_str_equal);
	self->in_lower_case = g_ascii_strdown(options->variable, -1);
	self->place_pattern = g_pattern_spec_new(options->variable);
	return self;
}

static void destroy(void *data)
{
	struct why *self = data;

	tally_clear(&self->kinds);
	g_hash_table_unref(self->other_names);
	g_pattern_spec_free(self->place_pattern);
	g_free(self->in_lower_case);
	g_free(self);
}

static bool is_in_identifier(char character)
{
	return g_ascii_isalnum(character) || character == '_' || character & 0x80;
}

/* `v->x[0:n]` answers to itself, `v`, `x` and `v->x`, but not to `n`. */
static bool answers_to(const char *expression, const char *wanted)
{
	const size_t length = strlen(wanted);
	int depth = 0;

	for (const char *at = expression; *at; at++) {
		if (!depth && strncmp(at, wanted, length) == 0 && !is_in_identifier(at[length]) &&
		    (at == expression || !is_in_identifier(at[-1])))
			return true;
		depth += (*at == '[' ||
			  (*at == '(' && at > expression && is_in_identifier(at[-1]))) -
			 (depth && (*at == ']' || *at == ')'));
	}
	return false;
}

static bool name_matches(struct why *self, const struct process *process, const char *name,
			 bool is_fortran)
{
	const char *title = process_title(process, name);

	g_hash_table_add(self->other_names, (void *)title);
	return answers_to(name, is_fortran ? self->in_lower_case : self->options->variable) ||
	       answers_to(title, self->options->variable);
}

static bool place_matches(const struct why *self, const struct site *site)
{
	enum match *match = site_slot(site, self->slot);

	if (!*match && site->is_defined)
		*match = place_answers_to(PLACE_OF(site), self->place_pattern) ||
					 place_is_called_from(PLACE_OF(site), self->place_pattern)
				 ? MATCH_YES
				 : MATCH_NO;
	return *match == MATCH_YES;
}

static bool variable_matches(struct why *self, const struct site *variable)
{
	enum match *match = site_slot(variable, self->slot);

	if (!*match && *variable->name)
		*match = name_matches(self, variable->process, variable->name,
				      source_is_fortran(variable->file, strlen(variable->file)))
				 ? MATCH_YES
				 : MATCH_NO;
	return *match == MATCH_YES;
}

static bool *is_followed(const struct why *self, const struct mapping *mapping)
{
	return mapping_slot(mapping, self->slot);
}

static void begin_line(struct why *self, const struct step *step)
{
	narrative_begin_line(self->options, step);
	if (step->construct->is_open)
		terminal_print(self->options, STYLE_STRONG, "%s %s: ", step->construct->site->place,
			       construct_name(step->construct->kind));
	self->shown++;
}

static bool folds(struct why *self, const struct step *step)
{
	const struct construct *construct = step->construct;
	const struct kind_of_step kind = {
		construct->site, step->variable, step->event->type,
		construct->item_count ? construct->items[construct->item_count - 1].copy : 0};
	const bool is_new = !tally_find(&self->kinds, &kind, sizeof(kind));

	TALLY_GET(&self->kinds, struct kind_of_step, &kind);
	return !is_new && !self->options->all && self->shown >= UNFOLDED_LINES;
}

/* A mapping that was made under another name joins the story when this name first finds it. */
static void follow(struct why *self, const struct step *step, const struct mapping *mapping)
{
	*is_followed(self, mapping) = true;
	if (step->time == mapping->begin || self->shown >= UNFOLDED_LINES)
		return;
	begin_line(self, step);
	terminal_print_line(self->options, STYLE_PLAIN, "this memory is mapped as %s, since %s",
			    mapping_name(mapping), mapping->site->place);
}

static bool kernel_uses_followed(const struct why *self, const struct construct *construct)
{
	for (size_t i = 0; i < construct->item_count; i++)
		if (construct->items[i].mapping && *is_followed(self, construct->items[i].mapping))
			return true;
	return false;
}

static bool concerns_variable(struct why *self, const struct step *step)
{
	const struct mapping *mapping = step->mapping;
	bool is_named = variable_matches(self, step->variable);

	if (step->event->type == EVENT_deviation && step->in_dump)
		return false;
	if (step->event->type == EVENT_launch_begin)
		return kernel_uses_followed(self, step->construct);
	if (!mapping || *is_followed(self, mapping))
		return is_named || mapping;
	if (mapping->entry->is_defined && step->time == mapping->begin)
		is_named |= name_matches(self, step->process, mapping->entry->name,
					 fortran_name(mapping->entry->symbol));
	if (step->event->type == EVENT_map_create || step->event->type == EVENT_mapping_state)
		is_named |= place_matches(self, mapping->site);
	else if (step->construct->is_open)
		is_named |= place_matches(self, step->construct->site);
	if (is_named)
		follow(self, step, mapping);
	return is_named;
}

static void on_any(void *data, const struct step *step)
{
	struct why *self = data;

	if (!concerns_variable(self, step))
		return;
	if (folds(self, step)) {
		self->folded++;
		return;
	}
	begin_line(self, step);
	if (step->in_dump && step->thread->dump_cause == STATE_exit)
		terminal_print(self->options, STYLE_WARNING, "still live at exit: ");
	narrative_print_event(self->options, step);
	if (step->construct->is_open && step->construct->begin != self->told_construct)
		text_print_callers(self->options, PLACE_OF(step->construct->site), CALLER_INDENT);
	self->told_construct = step->construct->begin;
}

static char *explain_silence(const struct why *self)
{
	g_autoptr(GList) names =
		g_list_sort(g_hash_table_get_keys(self->other_names), (GCompareFunc)g_strcmp0);
	GString *message = g_string_new(NULL);
	unsigned count = 0;

	g_string_printf(
		message,
		"the trace has no variable '%s', nor a line or function of that name that maps one; ",
		self->options->variable);
	g_string_append(message, names ? "it has" : "it names none: build the program with -g");
	for (const GList *name = names; name && count <= SUGGESTED_NAMES;
	     name = name->next, count++)
		g_string_append_printf(message, "%s %s", count ? "," : "",
				       count < SUGGESTED_NAMES ? (char *)name->data : "...");
	return g_string_free(message, false);
}

static void finish(void *data, struct report *report)
{
	const struct why *self = data;

	if (!self->shown)
		report->failure = explain_silence(self);
	if (!self->folded)
		return;
	terminal_print_line(self->options, STYLE_FAINT, "(%s like these, shown with --all)",
			    COUNT_TEXT(self->folded, "more step"));
}

const struct analysis why_analysis = {
	.name = "why",
	.create = create,
	.destroy = destroy,
	.slot_sizes = {.mapping = sizeof(bool), .site = sizeof(enum match)},
	.on_any = on_any,
	.finish = finish,
};
