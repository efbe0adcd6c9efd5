/* Decides which findings belong together. folded_finding.c puts them into words. */
#include "analysis/report/fold.h"

#include <inttypes.h>

#include "analysis/report/folded_finding.h"
#include "analysis/report/shared_fix.h"

/* A single finding, while it is folded. */
struct node {
	struct finding *finding;
	struct node *cause; /* Or NULL. */
	struct group *group;
};

struct group {
	GPtrArray *parts;   /* Of struct finding. */
	GPtrArray *effects; /* Of struct node. */
};

static GHashTable *lists_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_ptr_array_unref);
}

/* The list with that key, made if need be. Takes the key. */
static GPtrArray *lists_get(GHashTable *lists, char *key)
{
	GPtrArray *list = g_hash_table_lookup(lists, key);

	if (list)
		g_free(key);
	else
		g_hash_table_insert(lists, key, list = g_ptr_array_new());
	return list;
}

static char *link_key(const char *id, const char *variable, const struct place *place)
{
	GString *key = g_string_new(id);

	if (variable)
		g_string_append_printf(key, " %s", variable);
	if (place)
		place_append_key(place, key);
	return g_string_free(key, false);
}

/* Lists the node under every key by which a link may ask for it. */
static void index_node(GHashTable *index, struct node *node)
{
	const struct finding *finding = node->finding;
	const char *const variables[] = {NULL, finding->variable};

	for (size_t i = 0; i < (finding->variable ? 2U : 1U); i++) {
		g_ptr_array_add(lists_get(index, link_key(finding->id, variables[i], NULL)), node);
		FOR_EACH_ITEM(const struct location, at, finding->locations)
			g_ptr_array_add(
				lists_get(index, link_key(finding->id, variables[i], at->place)),
				node);
	}
}

static struct node *first_cause(struct node *node)
{
	while (node->cause)
		node = node->cause;
	return node;
}

/* A note proves nothing, and a fault in one process does not explain what another did. */
static bool can_explain(const struct finding *cause, const struct finding *effect)
{
	unsigned found = 0;

	if (cause->severity == SEVERITY_NOTE && effect->severity != SEVERITY_NOTE)
		return false;
	/* Both lists are in one order. */
	FOR_EACH(const void, process, cause->processes)
		found += process == element_or_null(effect->processes, found);
	return found == effect->processes->len;
}

static void follow_link(GHashTable *index, struct node *node, const struct link *link)
{
	const GPtrArray *others = lists_get(index, link_key(link->id, link->variable, link->place));

	FOR_EACH(struct node, other, others) {
		struct node *cause = link->relation == RELATION_CAUSE ? other : node;
		struct node *effect = link->relation == RELATION_CAUSE ? node : other;

		if (!effect->cause && first_cause(cause) != effect &&
		    can_explain(cause->finding, effect->finding))
			effect->cause = cause;
	}
}

static void find_causes(const GPtrArray *nodes)
{
	g_autoptr(GHashTable) index = lists_new();

	FOR_EACH(struct node, node, nodes)
		index_node(index, node);
	FOR_EACH(struct node, node, nodes)
		FOR_EACH_ITEM(const struct link, link, node->finding->links)
			follow_link(index, node, link);
}

static char *group_key(struct finding *finding)
{
	if (!finding->shared_key->len) {
		finding_share_text(finding, "%" PRIu64 " %s", finding->cause,
				   finding->locations->len ? "" : finding->variable ?: "");
		FOR_EACH_ITEM(const struct location, location, finding->locations)
			finding_share_line(finding, location->place);
	}
	return g_strdup_printf("%s %d %d %s%s", finding->id, finding->severity, finding->is_minor,
			       finding->shared_message ?: "", finding->shared_key->str);
}

static void group_free(void *data)
{
	struct group *group = data;

	g_ptr_array_unref(group->parts);
	g_ptr_array_unref(group->effects);
	g_free(group);
}

static struct group *find_group(const GPtrArray *candidates, const struct finding *finding)
{
	FOR_EACH(struct group, group, candidates)
		if (fixes_agree(group->parts->pdata[0], finding))
			return group;
	return NULL;
}

/* Returns the groups, in the order of their first nodes. */
static GPtrArray *group_nodes(const GPtrArray *nodes)
{
	g_autoptr(GHashTable) groups_by_key = lists_new();
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);

	FOR_EACH(struct node, node, nodes) {
		GPtrArray *candidates = lists_get(groups_by_key, group_key(node->finding));

		node->group = find_group(candidates, node->finding);
		if (!node->group) {
			node->group = g_new(struct group, 1);
			*node->group = (struct group){g_ptr_array_new(), g_ptr_array_new()};
			g_ptr_array_add(candidates, node->group);
			g_ptr_array_add(groups, node->group);
		}
		g_ptr_array_add(node->group->parts, node->finding);
	}
	return groups;
}

/* The effects are folded among themselves first: eighteen leaks are one line of their cause. */
static struct finding *fold_group(const struct group *group)
{
	g_autoptr(GPtrArray) effects = group_nodes(group->effects);
	struct finding *finding = folded_finding_new(group->parts);

	FOR_EACH(const struct group, effect, effects)
		folded_finding_add_effect(finding, folded_finding_new(effect->parts));
	return finding;
}

void report_fold(struct report *report)
{
	g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) causes = g_ptr_array_new();

	FOR_EACH(struct finding, finding, report->findings)
		g_ptr_array_add(nodes,
				g_memdup2(&(struct node){.finding = finding}, sizeof(struct node)));
	g_free(g_ptr_array_steal(report->findings, NULL));
	find_causes(nodes);
	FOR_EACH(struct node, node, nodes)
		if (!node->cause)
			g_ptr_array_add(causes, node);

	g_autoptr(GPtrArray) groups = group_nodes(causes);

	FOR_EACH(struct node, node, nodes)
		if (node->cause)
			g_ptr_array_add(first_cause(node)->group->effects, node);
	FOR_EACH(const struct group, group, groups)
		g_ptr_array_add(report->findings, fold_group(group));
	report_sort_findings(report);
}
