/* From the drafts of the causes of waste, over all ranks, to findings with their advice. */
#include "analysis/checks/transfers/advice.h"
#include "analysis/checks/transfers/waste.h"
#include "analysis/report/draft.h"
#include "analysis/util/words.h"

/* Less than these is no news, unless it takes time. The runtime caches small blocks. */
#define NOTABLE_MAPPING 1000000
#define NOTABLE_COPYING 50000

enum {
	NAME_KEY,
	NAME_DIRECTIVE,
	NAME_EXPRESSION,
	NAME_TITLE,
};

/* The causes that make one finding: those of one variable that get the same advice. */
struct group {
	struct group_key {
		uint64_t form;
		uint64_t process;     /* The first that has it: another may do other work. */
		const char *variable; /* Interned. */
		struct advice advice;
	} key;
	json_t *draft;		     /* The sum of theirs. */
	json_t *directives;	     /* As keys. */
	uint64_t wasted, executions; /* Of those directives, in all processes. */
	struct advice_scope scope;
};

/* A message follows the variable's name. */
static const struct wording {
	const char *id, *message, *role, *other_role, *release_role;
} wordings[] = {
	[WASTE_REPEATED_ALLOCATION] = {"repeated-allocation",
				       "is allocated on the device and freed again and again",
				       "allocated again here", "allocated here", "freed here"},
	[WASTE_UNUSED_ALLOCATION] = {"unused-allocation",
				     "is mapped, and no kernel runs while it lives", "mapped here",
				     NULL, "released here"},
	[WASTE_OVERWRITTEN] = {"unused-transfer",
			       "is copied to the device and overwritten before any kernel runs",
			       "copied here", "overwritten here", NULL},
	[WASTE_NEVER_READ] = {"unused-transfer",
			      "is copied to the device, and no kernel runs before it is gone",
			      "copied here", NULL, "released here"},
	[WASTE_SENT_AGAIN] = {"duplicate-transfer",
			      "is sent to the device again with the same bytes", "sent again here",
			      "sent here", NULL},
	[WASTE_FETCHED_AGAIN] = {"duplicate-transfer", "is fetched again with the same bytes",
				 "fetched again here", "fetched here", NULL},
	[WASTE_CAME_BACK] = {"round-trip", "comes back from the device unchanged",
			     "fetched unchanged here", "sent here", NULL},
	[WASTE_SENT_BACK] = {"round-trip", "is fetched and then sent back unchanged",
			     "sent back unchanged here", "fetched here", NULL},
};

static const char *name_in(const json_t *cause, size_t which)
{
	return draft_text_at(json_object_get(cause, "names"), which);
}

/*
 * Of two equal copies with no kernel between, the first is told to go: then the second must stay.
 * And a data region would enclose the first mapping of a range too, so it must suit that as well.
 */
static bool is_ruled_out_by_another(const json_t *cause, const json_t *directives)
{
	const uint64_t form = draft_number(cause, "form", 0);
	const char *key;
	json_t *unused;

	json_object_foreach(json_object_get(cause, "other_directives"), key, unused)
	{
		const struct directive_clause other =
			directive_from_draft(json_object_get(directives, key));

		if (form == WASTE_SENT_AGAIN
			    ? advice_drops_send(&other)
			    : form == WASTE_REPEATED_ALLOCATION && advice_rules_out_region(&other))
			return true;
	}
	return false;
}

static void group_add_directive(struct group *group, const struct directive_clause *directive,
				bool is_named)
{
	const enum waste_form form = group->key.form;

	group->wasted += directive->use.forms[form].wasted;
	group->executions += directive->use.executions[waste_form_action(form)];
	group->scope.type |= directive->use.type;
	group->scope.has_changes |= directive->use.sends_changes;
	group->scope.has_several_ranges |= is_named && directive->most_firsts[form] > 1;
}

static void add_cause(struct tally *groups, GStringChunk *names, json_t *cause,
		      const json_t *directives, bool is_whole)
{
	const char *key = name_in(cause, NAME_DIRECTIVE);
	const struct directive_clause directive =
		directive_from_draft(json_object_get(directives, key));
	const enum waste_form form = (enum waste_form)draft_number(cause, "form", 0);
	const struct advice advice = advice_for(form, &directive);
	const bool is_advised =
		is_whole && advice.change && !is_ruled_out_by_another(cause, directives);
	const struct group_key group_key = {
		form, draft_number(cause, "processes", 0),
		g_string_chunk_insert_const(names, name_in(cause, NAME_KEY)),
		is_advised ? advice : (struct advice){0}};
	struct group *group = TALLY_GET(groups, struct group, &group_key);
	json_t *unused;

	if (!group->draft) {
		group->draft = json_object();
		group->directives = json_object();
	}
	draft_add(group->draft, cause, 0);
	if (!json_object_get(group->directives, key))
		group_add_directive(group, &directive, name_in(cause, NAME_EXPRESSION));
	json_object_set_new_nocheck(group->directives, key, json_null());
	json_object_foreach(json_object_get(cause, "other_directives"), key, unused)
		group->scope.has_changes |=
		directive_from_draft(json_object_get(directives, key)).use.sends_changes;
}

/* `except` may be NULL. */
static void add_sites(struct finding *finding, json_t *sites, const json_t *except,
		      const char *role)
{
	const unsigned limit = finding->locations->len + MOST_SITES;
	const char *key;
	json_t *site;

	json_object_foreach(sites, key, site)
	{
		g_autofree struct place *place = draft_to_place(site);

		if (finding->locations->len < limit && !json_object_get(except, key))
			finding_add_location(finding, place, g_strdup(role));
	}
}

static void add_locations(struct finding *finding, const struct group *group,
			  const struct wording *wording)
{
	const bool other_is_later = group->key.form == WASTE_OVERWRITTEN;
	const bool is_repeat = finding_is(finding, "repeated-allocation") ||
			       finding_is(finding, "duplicate-transfer");
	json_t *sites = json_object_get(group->draft, "sites"),
	       *others = json_object_get(group->draft, "others");
	g_autofree struct place *first =
		draft_to_place(json_object_iter_value(json_object_iter(sites)));

	finding->place = g_str_equal(first->text, "?") ? NULL : g_strdup(first->text);
	if (!other_is_later)
		add_sites(finding, others, is_repeat ? sites : NULL, wording->other_role);
	add_sites(finding, sites, NULL, wording->role);
	if (other_is_later)
		add_sites(finding, others, NULL, wording->other_role);
	add_sites(finding, json_object_get(group->draft, "releases"), NULL, wording->release_role);
}

static void add_whereabouts(struct finding *finding, const json_t *draft,
			    const struct report *report)
{
	const char *phase;
	json_t *unused;

	for (size_t i = 0; i < json_array_size(json_object_get(draft, "processes")); i++)
		g_ptr_array_add(finding->processes,
				report->processes->pdata[draft_number(draft, "processes", i)]);
	json_object_foreach(json_object_get(draft, "phases"), phase, unused)
		finding_add_phase(finding, phase);
}

static const char *executions_noun(const struct group *group)
{
	if (waste_form_action(group->key.form) == ACTION_MAP)
		return group->executions == 1 ? "mapping" : "mappings";
	return group->executions == 1 ? "copy" : "copies";
}

static struct finding *group_to_finding(const struct group *group, bool is_whole)
{
	const struct wording *wording = &wordings[group->key.form];
	const char *expression = name_in(group->draft, NAME_EXPRESSION),
		   *title = name_in(group->draft, NAME_TITLE);
	const bool is_advised = group->key.advice.change;
	struct finding *finding = finding_new_empty(wording->id, SEVERITY_NOTE);

	finding->variable = g_strdup(title);
	finding->expression =
		g_strcmp0(title, expression) != 0 && *expression ? g_strdup(expression) : NULL;
	finding->message =
		g_strdup_printf("%s %s (%s of %s %s)", title ?: "a block", wording->message,
				COUNT_TEXT(group->wasted, NULL),
				COUNT_TEXT(group->executions, NULL), executions_noun(group));
	if (is_advised)
		finding->fix = advice_text(group->key.advice, &group->scope, expression ?: "...");
	add_locations(finding, group, wording);
	finding->count = draft_number(group->draft, "+saving", 0);
	finding->bytes = draft_number(group->draft, "+saving", 1);
	finding->nanoseconds = draft_number(group->draft, "+saving", 2);
	finding->cause = 2 * group->key.form + is_advised;
	finding->is_minor = is_whole && !is_advised;
	return finding;
}

static bool saves_little(const struct finding *finding, const struct waste_scale *scale,
			 bool is_allocation)
{
	const uint64_t all_bytes = is_allocation ? scale->allocated_bytes : scale->copied_bytes;
	const uint64_t notable = is_allocation ? NOTABLE_MAPPING : NOTABLE_COPYING;

	return (finding->bytes < notable || is_under_one_percent(finding->bytes, all_bytes)) &&
	       is_under_one_percent(finding->nanoseconds, scale->nanoseconds);
}

static void state_saving(struct finding *finding, const struct waste_scale *scale)
{
	const bool is_allocation = finding_is(finding, "repeated-allocation") ||
				   finding_is(finding, "unused-allocation");
	g_autofree char *message = finding->message;

	finding->message = g_strdup_printf(
		"%s, wasting %s of %s%s%s in all%s", message, BYTES_TEXT(finding->bytes),
		is_allocation ? "allocation" : "copying", finding->nanoseconds ? " and " : "",
		finding->nanoseconds ? DURATION_TEXT(finding->nanoseconds) : "",
		finding->fix ? "" : "; no change is known to be right every time");
	finding->is_minor |= saves_little(finding, scale, is_allocation);
}

/* The savings are stated last, when findings of equal names and lines have merged. */
void waste_report(const json_t *draft, const struct waste_scale *scale, bool is_whole,
		  struct report *report)
{
	const unsigned first = report->findings->len;
	g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
	struct tally groups = {0};
	const char *key;
	json_t *cause;

	json_object_foreach(json_object_get(draft, "causes"), key, cause)
		add_cause(&groups, names, cause, json_object_get(draft, "directives"), is_whole);
	TALLY_FOR_EACH(const struct group, group, &groups) {
		struct finding *finding = group_to_finding(group, is_whole);

		add_whereabouts(finding, group->draft, report);
		report_add_finding(report, finding);
		json_decref(group->draft);
		json_decref(group->directives);
	}
	tally_clear(&groups);
	for (unsigned i = first; i < report->findings->len; i++)
		state_saving(report->findings->pdata[i], scale);
}
