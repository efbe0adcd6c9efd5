#include "analysis/checks/transfers/clauses.h"
#include "analysis/report/draft.h"

struct site_clause *clauses_get(struct clauses *clauses, const struct site *site,
				const struct site *variable)
{
	const struct clause_key key = {site, variable};

	return TALLY_GET(&clauses->records, struct site_clause, &key);
}

/* Sites are a process's own, so only their text is the same on every rank. */
char *clause_directive_key(const struct site_clause *clause)
{
	GString *key = g_string_new(clause->key.variable->bare->name);

	place_append_key(PLACE_OF(clause->key.site->bare), key);
	return g_string_free(key, false);
}

#define FORM_FIELDS(X) X(wasted) X(avoidable) X(firsts)

static json_t *draft_of_use(const struct clause_use *use)
{
	json_t *draft = json_pack(
		"{so so}", "+executions", draft_numbers(use->executions, ACTION_COUNT), "|traits",
		DRAFT_NUMBERS(use->causes[ACTION_SEND], use->causes[ACTION_FETCH], use->type,
			      use->is_on_target, use->is_entered, use->finds_present,
			      use->sends_changes, use->is_written));
	uint64_t numbers[WASTE_FORM_COUNT];

#define DRAFT_FIELD(field) \
	for (size_t form = 0; form < WASTE_FORM_COUNT; form++) \
		numbers[form] = use->forms[form].field; \
	json_object_set_new(draft, "+" #field, draft_numbers(numbers, WASTE_FORM_COUNT));
	FORM_FIELDS(DRAFT_FIELD)
	return draft;
}

struct directive_clause directive_from_draft(const json_t *draft)
{
	struct directive_clause directive = {
		.use = {.causes = {[ACTION_SEND] = (uint32_t)draft_number(draft, "|traits", 0),
				   [ACTION_FETCH] = (uint32_t)draft_number(draft, "|traits", 1)},
			.type = (uint32_t)draft_number(draft, "|traits", 2),
			.is_on_target = draft_number(draft, "|traits", 3),
			.is_entered = draft_number(draft, "|traits", 4),
			.finds_present = draft_number(draft, "|traits", 5),
			.sends_changes = draft_number(draft, "|traits", 6),
			.is_written = draft_number(draft, "|traits", 7)}};

	for (size_t action = 0; action < ACTION_COUNT; action++)
		directive.use.executions[action] = draft_number(draft, "+executions", action);
	for (size_t form = 0; form < WASTE_FORM_COUNT; form++) {
#define READ_FIELD(field) directive.use.forms[form].field = draft_number(draft, "+" #field, form);
		FORM_FIELDS(READ_FIELD)
		directive.most_firsts[form] = draft_number(draft, ">firsts", form);
	}
	return directive;
}

static int compare_processes(const void *a, const void *b)
{
	const struct site_clause *first = *(struct site_clause *const *)a;
	const struct site_clause *second = *(struct site_clause *const *)b;

	return COMPARE(first->key.site->process->index, second->key.site->process->index);
}

/* Empties `own`, the directives of one process. */
static void add_process(json_t *directives, json_t *own)
{
	const char *key;
	json_t *directive;

	json_object_foreach(own, key, directive) json_object_set_new(
		directive, ">firsts", json_deep_copy(json_object_get(directive, "+firsts")));
	draft_add(directives, own, 0);
	json_object_clear(own);
}

json_t *clauses_draft(struct clauses *clauses)
{
	json_t *directives = json_object();
	json_auto_t *own = json_object();
	const struct process *process = NULL;

	if (tally_count(&clauses->records))
		g_ptr_array_sort(clauses->records.records, compare_processes);
	TALLY_FOR_EACH(const struct site_clause, clause, &clauses->records) {
		g_autofree char *key = clause_directive_key(clause);
		json_auto_t *one = json_object();

		if (clause->key.site->process != process)
			add_process(directives, own);
		process = clause->key.site->process;
		json_object_set_new_nocheck(one, key, draft_of_use(&clause->use));
		draft_add(own, one, 0);
	}
	add_process(directives, own);
	return directives;
}

void clauses_clear(struct clauses *clauses)
{
	tally_clear(&clauses->records);
}

enum clause_action waste_form_action(enum waste_form form)
{
	if (form == WASTE_REPEATED_ALLOCATION || form == WASTE_UNUSED_ALLOCATION)
		return ACTION_MAP;
	return form == WASTE_FETCHED_AGAIN || form == WASTE_CAME_BACK ? ACTION_FETCH : ACTION_SEND;
}
