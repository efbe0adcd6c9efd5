#include "analysis/checks/transfers/clauses.h"

struct site_clause *clauses_get(struct clauses *clauses, const struct site *site,
				const struct site *variable)
{
	const struct clause_key key = {site, variable};

	return TALLY_GET(&clauses->records, struct site_clause, &key);
}

/* Sites are a process's own, so only their text is the same on every rank. */
static struct directive_clause *directive_of(struct clauses *clauses,
					     const struct site_clause *clause)
{
	g_autoptr(GString) key = g_string_new(clause->key.variable->bare->name);

	place_append_key(PLACE_OF(clause->key.site->bare), key);

	struct directive_clause *directive = g_hash_table_lookup(clauses->directives, key->str);

	if (!directive) {
		directive = g_new0(struct directive_clause, 1);
		g_hash_table_insert(clauses->directives, g_strdup(key->str), directive);
	}
	return directive;
}

static void use_add(struct clause_use *sum, const struct clause_use *use)
{
	for (size_t action = 0; action < ACTION_COUNT; action++) {
		sum->executions[action] += use->executions[action];
		sum->causes[action] |= use->causes[action];
	}
	for (size_t form = 0; form < WASTE_FORM_COUNT; form++) {
		sum->forms[form].wasted += use->forms[form].wasted;
		sum->forms[form].avoidable += use->forms[form].avoidable;
		sum->forms[form].firsts += use->forms[form].firsts;
	}
	sum->type |= use->type;
	sum->is_on_target |= use->is_on_target;
	sum->is_entered |= use->is_entered;
	sum->finds_present |= use->finds_present;
	sum->sends_changes |= use->sends_changes;
	sum->is_written |= use->is_written;
}

/* The clauses of one process must come together. */
static void add_firsts(struct directive_clause *directive, const struct site_clause *clause)
{
	const struct process *process = clause->key.site->process;

	for (size_t form = 0; form < WASTE_FORM_COUNT; form++) {
		uint64_t *firsts = &directive->process_firsts[form];

		if (directive->process != process)
			*firsts = 0;
		*firsts += clause->use.forms[form].firsts;
		directive->most_firsts[form] = MAX(directive->most_firsts[form], *firsts);
	}
	directive->process = process;
}

static int compare_processes(const void *a, const void *b)
{
	const struct site_clause *first = *(struct site_clause *const *)a;
	const struct site_clause *second = *(struct site_clause *const *)b;

	return COMPARE(first->key.site->process->index, second->key.site->process->index);
}

void clauses_merge(struct clauses *clauses)
{
	clauses->directives = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	if (tally_count(&clauses->records))
		g_ptr_array_sort(clauses->records.records, compare_processes);
	TALLY_FOR_EACH(struct site_clause, clause, &clauses->records) {
		struct directive_clause *directive = directive_of(clauses, clause);

		use_add(&directive->use, &clause->use);
		add_firsts(directive, clause);
		clause->directive = directive;
	}
}

void clauses_clear(struct clauses *clauses)
{
	tally_clear(&clauses->records);
	g_clear_pointer(&clauses->directives, g_hash_table_unref);
}

enum clause_action waste_form_action(enum waste_form form)
{
	if (form == WASTE_REPEATED_ALLOCATION || form == WASTE_UNUSED_ALLOCATION)
		return ACTION_MAP;
	return form == WASTE_FETCHED_AGAIN || form == WASTE_CAME_BACK ? ACTION_FETCH : ACTION_SEND;
}
