#include "analysis/checks/transfers/waste.h"

#include "analysis/checks/transfers/advice.h"
#include "analysis/util/words.h"

#define MOST_SITES 16
/* Less than these is no news, unless it takes time. The runtime caches small blocks. */
#define NOTABLE_MAPPING 1000000
#define NOTABLE_COPYING 50000

struct short_list {
	size_t count;
	const void *members[MOST_SITES];
};

struct saving {
	uint64_t count, bytes, nanoseconds, longest;
};

/* One form of waste at one clause. */
struct cause {
	struct cause_key {
		uint64_t form;
		const struct site_clause *clause;
	} key;
	struct saving saving;
	struct short_list others;   /* Of clauses. */
	struct short_list releases; /* Of sites. */
};

/* The causes that make one finding: those of one variable that get the same advice. */
struct group {
	struct group_key {
		uint64_t form;
		const struct site *variable;
		const struct site *site; /* Only where the variable is unknown. */
		struct advice advice;
	} key;
	struct saving saving;
	struct short_list sites, others, releases; /* Of sites. */
	GHashTable *directives;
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

static void saving_add(struct saving *sum, const struct saving *saving)
{
	sum->count += saving->count;
	sum->bytes = add_capped(sum->bytes, saving->bytes);
	sum->nanoseconds = add_capped(sum->nanoseconds, saving->nanoseconds);
	sum->longest = MAX(sum->longest, saving->longest);
}

void waste_count(struct tally *causes, const struct waste *waste)
{
	const struct cause_key key = {waste->form, waste->clause};
	struct cause *cause = TALLY_GET(causes, struct cause, &key);

	waste->clause->use.forms[waste->form].wasted++;
	saving_add(&cause->saving,
		   &(struct saving){1, waste->bytes, waste->nanoseconds, waste->nanoseconds});
	list_add(&cause->others, waste->other);
	list_add(&cause->releases, waste->released_at);
}

/*
 * Of two equal copies with no kernel between, the first is told to go: then the second must stay.
 * And a data region would enclose the first mapping of a range too, so it must suit that as well.
 */
static bool is_ruled_out_by_another(const struct cause *cause)
{
	for (size_t i = 0; i < cause->others.count; i++) {
		const struct directive_clause *other =
			((const struct site_clause *)cause->others.members[i])->directive;

		if (cause->key.form == WASTE_SENT_AGAIN
			    ? advice_drops_send(other)
			    : cause->key.form == WASTE_REPEATED_ALLOCATION &&
				      advice_rules_out_region(other))
			return true;
	}
	return false;
}

static struct group *group_of(struct tally *groups, const struct cause *cause, bool is_whole)
{
	const struct site_clause *clause = cause->key.clause;
	const struct site *variable = clause->key.variable;
	const struct advice advice = advice_for(cause->key.form, clause->directive);
	const bool is_advised = is_whole && advice.change && !is_ruled_out_by_another(cause);
	const struct group_key key = {cause->key.form, variable,
				      variable->id ? NULL : clause->key.site,
				      is_advised ? advice : (struct advice){0}};

	return TALLY_GET(groups, struct group, &key);
}

static void group_add_directive(struct group *group, const struct directive_clause *directive)
{
	const enum waste_form form = group->key.form;

	if (!group->directives)
		group->directives = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_add(group->directives, (void *)directive))
		return;
	group->wasted += directive->use.forms[form].wasted;
	group->executions += directive->use.executions[waste_form_action(form)];
	group->scope.type |= directive->use.type;
	group->scope.has_changes |= directive->use.sends_changes;
	group->scope.has_several_ranges |=
		group->key.variable->id && directive->most_firsts[form] > 1;
}

static void group_add(struct group *group, const struct cause *cause)
{
	saving_add(&group->saving, &cause->saving);
	list_add(&group->sites, cause->key.clause->key.site);
	group_add_directive(group, cause->key.clause->directive);
	for (size_t i = 0; i < cause->others.count; i++) {
		const struct site_clause *other = cause->others.members[i];

		list_add(&group->others, other->key.site);
		group->scope.has_changes |= other->directive->use.sends_changes;
	}
	for (size_t i = 0; i < cause->releases.count; i++)
		list_add(&group->releases, cause->releases.members[i]);
}

/*
 * One copy of a scalar during which the thread lost its CPU can outlast all copies of an array. So
 * where the longest took more than the others together, it counts as their mean.
 */
static uint64_t steady_time(const struct saving *saving)
{
	const uint64_t others = saving->nanoseconds - saving->longest;

	if (saving->count < 4 || saving->longest <= others)
		return saving->nanoseconds;
	return others + others / (saving->count - 1);
}

/* `except` may be NULL. */
static void add_sites(struct finding *finding, const struct short_list *sites,
		      const struct short_list *except, const char *role)
{
	for (size_t i = 0; i < sites->count; i++) {
		if (!except || !list_has(except, sites->members[i]))
			finding_add_site(finding, sites->members[i], "%s", role);
	}
}

static void add_locations(struct finding *finding, const struct group *group,
			  const struct wording *wording)
{
	const bool other_is_later = group->key.form == WASTE_OVERWRITTEN;
	const bool is_repeat = finding_is(finding, "repeated-allocation") ||
			       finding_is(finding, "duplicate-transfer");

	if (!other_is_later)
		add_sites(finding, &group->others, is_repeat ? &group->sites : NULL,
			  wording->other_role);
	add_sites(finding, &group->sites, NULL, wording->role);
	if (other_is_later)
		add_sites(finding, &group->others, NULL, wording->other_role);
	add_sites(finding, &group->releases, NULL, wording->release_role);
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
	const struct site *variable = group->key.variable;
	const char *name = *variable->name ? variable->name : NULL;
	const bool is_advised = group->key.advice.change;
	struct finding *finding =
		finding_new(wording->id, variable->process, group->sites.members[0], name,
			    "%s %s (%s of %s %s)", name ?: "a block", wording->message,
			    COUNT_TEXT(group->wasted, NULL), COUNT_TEXT(group->executions, NULL),
			    executions_noun(group));

	if (is_advised)
		finding->fix = advice_text(group->key.advice, &group->scope,
					   name ? variable->bare->name : "...");
	add_locations(finding, group, wording);
	finding->count = group->saving.count;
	finding->bytes = group->saving.bytes;
	finding->nanoseconds = steady_time(&group->saving);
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

/* The savings are stated last, when the findings of all ranks have merged. */
void waste_report(const struct tally *causes, const struct waste_scale *scale, bool is_whole,
		  struct report *report)
{
	const unsigned first = report->findings->len;
	struct tally groups = {0};

	TALLY_FOR_EACH(const struct cause, cause, causes)
		group_add(group_of(&groups, cause, is_whole), cause);
	TALLY_FOR_EACH(const struct group, group, &groups) {
		report_add_finding(report, group_to_finding(group, is_whole));
		g_hash_table_unref(group->directives);
	}
	tally_clear(&groups);
	for (unsigned i = first; i < report->findings->len; i++)
		state_saving(report->findings->pdata[i], scale);
}
