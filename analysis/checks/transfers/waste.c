#include "analysis/checks/transfers/waste.h"

#include "analysis/report/draft.h"

struct short_list {
	size_t count;
	const void *members[MOST_SITES];
};

/* One form of waste at one clause. */
struct cause {
	struct cause_key {
		uint64_t form;
		const struct site_clause *clause;
	} key;
	uint64_t count, bytes, nanoseconds, longest;
	struct short_list others;   /* Of clauses. */
	struct short_list releases; /* Of sites. */
};

static bool list_has(const struct short_list *list, const void *member)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->members[i] == member)
			return true;
	}
	return false;
}

static void list_add(struct short_list *list, const void *member)
{
	if (member && list->count < MOST_SITES && !list_has(list, member))
		list->members[list->count++] = member;
}

void waste_count(struct tally *causes, const struct waste *waste)
{
	const struct cause_key key = {waste->form, waste->clause};

	/* Advice must suit the whole run, whatever part of it the report is about. */
	waste->clause->use.forms[waste->form].wasted++;
	if (!waste->clause->key.site->process->run->is_in_part)
		return;

	struct cause *cause = TALLY_GET(causes, struct cause, &key);

	cause->count++;
	cause->bytes = add_capped(cause->bytes, waste->bytes);
	cause->nanoseconds = add_capped(cause->nanoseconds, waste->nanoseconds);
	cause->longest = MAX(cause->longest, waste->nanoseconds);
	list_add(&cause->others, waste->other);
	list_add(&cause->releases, waste->released_at);
}

/*
 * One copy of a scalar during which the thread lost its CPU can outlast all copies of an array. So
 * where the longest took more than the others together, it counts as their mean.
 */
static uint64_t steady_time(const struct cause *cause)
{
	const uint64_t others = cause->nanoseconds - cause->longest;

	if (cause->count < 4 || cause->longest <= others)
		return cause->nanoseconds;
	return others + others / (cause->count - 1);
}

static void add_site(json_t *sites, const struct site *site)
{
	g_autoptr(GString) key = g_string_new(NULL);

	place_append_key(PLACE_OF(site), key);
	json_object_set_new_nocheck(sites, key->str, draft_place(PLACE_OF(site)));
}

/* The same text in another function, or under another label, is another variable. */
static char *variable_key(const struct site_clause *clause)
{
	const struct site *variable = clause->key.variable;
	GString *key = g_string_new(NULL);

	g_string_printf(key, "%s\n%s\n%u", variable->name,
			process_title(variable->process, variable->name), variable->column);
	place_append_key(PLACE_OF(variable->id ? variable : clause->key.site), key);
	return g_string_free(key, false);
}

static void add_others(json_t *draft, const struct cause *cause)
{
	json_t *others = json_object(), *directives = json_object(), *releases = json_object();

	for (size_t i = 0; i < cause->others.count; i++) {
		const struct site_clause *other = cause->others.members[i];
		g_autofree char *key = clause_directive_key(other);

		add_site(others, other->key.site);
		json_object_set_new_nocheck(directives, key, json_null());
	}
	for (size_t i = 0; i < cause->releases.count; i++)
		add_site(releases, cause->releases.members[i]);
	json_object_set_new(draft, "others", others);
	json_object_set_new(draft, "other_directives", directives);
	json_object_set_new(draft, "releases", releases);
}

static json_t *draft_of_cause(const struct cause *cause, const char *variable_key)
{
	const struct site *site = cause->key.clause->key.site,
			  *variable = cause->key.clause->key.variable;
	g_autofree char *directive = clause_directive_key(cause->key.clause);
	json_t *sites = json_object();

	add_site(sites, site);

	json_t *draft = json_pack(
		"{s[o] s[o o o o] so so so s[i]}", "form",
		json_integer((json_int_t)cause->key.form), "names", draft_text(variable_key),
		draft_text(directive), draft_text(*variable->name ? variable->bare->name : NULL),
		draft_text(*variable->name ? process_title(variable->process, variable->name)
					   : NULL),
		"sites", sites, "phases", site_phases(site), "+saving",
		DRAFT_NUMBERS(cause->count, cause->bytes, steady_time(cause)), "processes",
		(int)site->process->index);

	add_others(draft, cause);
	return draft;
}

static int compare_processes(const void *a, const void *b)
{
	const struct cause *first = *(struct cause *const *)a, *second = *(struct cause *const *)b;

	return COMPARE(first->key.clause->key.site->process->index,
		       second->key.clause->key.site->process->index);
}

json_t *waste_draft(struct tally *causes)
{
	json_t *drafts = json_object();

	if (tally_count(causes))
		g_ptr_array_sort(causes->records, compare_processes);
	TALLY_FOR_EACH(const struct cause, cause, causes) {
		g_autofree char *variable = variable_key(cause->key.clause);
		g_autoptr(GString) key = g_string_new(NULL);
		json_auto_t *one = json_object();

		g_string_printf(key, "%d %s", (int)cause->key.form, variable);
		place_append_key(PLACE_OF(cause->key.clause->key.site), key);
		json_object_set_new_nocheck(one, key->str, draft_of_cause(cause, variable));
		draft_add(drafts, one, 0);
	}
	return drafts;
}
