/*
 * The names that offtrace_label gave to arrays. An expression becomes another site for each label,
 * so every tally keeps the arrays apart. That site has its own copy of the expression, which fixes
 * need, and the copy's address leads to the label.
 */
#include "analysis/model/internal.h"

#include <string.h>

/* The checks of --check-data still speak of a mapping after its end. */
#define REMEMBERED_MAPPINGS 16384

struct labelled {
	struct labelled_key {
		const struct site *variable;
		const char *label;
	} key;
	const struct site *site;
};

struct array_names {
	struct tally variables; /* Of struct labelled. */
	struct id_map by_name;	/* By the address of a name's own copy. */
	struct {
		uint64_t id;
		const char *label;
	} mappings[REMEMBERED_MAPPINGS];
};

static struct array_names *names_of(struct process *process)
{
	if (!process->labels)
		process->labels = g_new0(struct array_names, 1);
	return process->labels;
}

static const char *name_leading_to(struct process *process, const char *name, const char *label)
{
	const char *copy = g_string_chunk_insert(process->run->model->strings, name);

	id_map_set(&names_of(process)->by_name, (uintptr_t)copy, (char *)label);
	return copy;
}

static const struct site *with_label(const struct site *variable, const char *label)
{
	struct process *process = variable->process;
	const struct site *bare = variable->bare;
	const struct labelled_key key = {bare, label};
	struct labelled *known = TALLY_GET(&names_of(process)->variables, struct labelled, &key);

	if (!known->site) {
		struct site *site = process_new_site(process, bare);

		site->name = name_leading_to(process, *bare->name ? bare->name : label, label);
		known->site = site;
	}
	return known->site;
}

static void give_label(struct mapping *mapping, const char *label)
{
	struct process *process = mapping->process;
	struct array_names *names = names_of(process);
	struct entry *global = process_entry(process, mapping->entry->id);

	names->mappings[mapping->id % REMEMBERED_MAPPINGS].id = mapping->id;
	names->mappings[mapping->id % REMEMBERED_MAPPINGS].label = label;
	mapping->label = label;
	if (!global->is_defined)
		mapping->variable = with_label(mapping->variable, label);
	else if (process_title(process, global->name) != label)
		global->name = name_leading_to(process, global->name, label);
}

static const char *label_by_id(struct process *process, uint32_t id)
{
	const char *name = id ? process_site(process, id)->name : "";

	return *name ? name : NULL;
}

void mapping_set_label(struct mapping *mapping, uint32_t label)
{
	const char *name = label_by_id(mapping->process, label) ?: mapping->label;

	if (name)
		give_label(mapping, name);
}

void labels_take_creation(struct step *step, struct mapping *mapping)
{
	const struct run *run = step->process->run;
	const char *later =
		side_info_label(run->model->info, step->process->recording->info, mapping);

	if (later && *later)
		mapping->label = run_intern(run, later);
	mapping_set_label(mapping, EVENT_AS(map_create, step->event)->label);
	step->variable = mapping->variable;
}

/* Its mapping is the one in the way, which need not be of the same array. */
static const char *label_of_error(const struct step *step)
{
	const uint64_t host = EVENT_AS(error, step->event)->host;
	const struct construct *construct = step->construct;
	const struct item *last =
		construct->item_count ? &construct->items[construct->item_count - 1] : NULL;

	if (last && last->event == EVENT_map_miss && last->host == host)
		return id_map_get(&step->process->labels->by_name, (uintptr_t)last->variable->name);
	if (step->mapping && ranges_overlap(host, 1, step->mapping->host, step->mapping->size))
		return step->mapping->label;
	return NULL;
}

static const char *label_of_step(const struct step *step, uint64_t id)
{
	const struct array_names *names = step->process->labels;
	const size_t index = id % REMEMBERED_MAPPINGS;

	if (step->event->type == EVENT_map_miss)
		return label_by_id(step->process, EVENT_AS(map_miss, step->event)->label);
	if (step->event->type == EVENT_error)
		return label_of_error(step);
	if (step->mapping)
		return step->mapping->label;
	return names->mappings[index].id == id ? names->mappings[index].label : NULL;
}

void labels_apply(struct step *step, uint64_t mapping)
{
	const char *label = label_of_step(step, mapping);

	if (label && step->process->run->model->routes[step->event->type].variable_offset)
		step->variable = with_label(step->variable, label);
}

const char *process_title(const struct process *process, const char *name)
{
	return process->labels && name
		       ? id_map_get(&process->labels->by_name, (uintptr_t)name) ?: name
		       : name;
}

/* A plain name such as `a` may also be a word of the message, so it is replaced only if it is
 * alone. */
static char *reworded(const char *message, const char *expression, const char *label)
{
	g_autofree char *escaped = g_regex_escape_string(expression, -1);
	g_autofree char *pattern = g_strconcat("(?<![\\w.>])", escaped, "(?![\\w[])", NULL);
	g_auto(GStrv) parts = g_regex_split_simple(pattern, message, G_REGEX_RAW, 0);
	const unsigned count = parts ? g_strv_length(parts) : 0;

	if (count == 2 || (count > 2 && strpbrk(expression, "[.>")))
		return g_strjoinv(label, parts);
	return g_strdup_printf("%s (%s is %s)", message, expression, label);
}

void labels_apply_to_finding(const struct process *process, const char *variable,
			     struct finding *finding)
{
	const char *label = process_title(process, variable);

	if (!g_strcmp0(label, variable))
		return;

	g_autofree char *message = finding->message;

	finding->message = reworded(message, variable, label);
	finding->expression = finding->variable;
	finding->variable = g_strdup(label);
}

void labels_free(struct process *process)
{
	if (!process->labels)
		return;
	tally_clear(&process->labels->variables);
	id_map_clear(&process->labels->by_name, NULL);
	g_free(process->labels);
}
