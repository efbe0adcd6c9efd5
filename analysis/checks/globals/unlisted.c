/*
 * global-unreachable, for a global without an entry. Unless the runtime can bind it, a clause maps
 * a second copy, while kernels go on using the one in their image.
 */
#include "analysis/checks/globals/state.h"

struct unlisted {
	struct unlisted_key {
		struct global global;
		uint64_t host; /* 0 if the host's file is stripped. */
	} key;
	struct global global; /* The key's, unless find_matching_static knows better. */
	const char *name, *file;
	uint64_t size;
	enum linkage linkage;
	bool is_certain, is_bound;
};

struct unlisted_map {
	struct unlisted_map_key {
		struct unlisted *unlisted;
		const struct site *site;
	} key;
	const struct site *variable;
	uint64_t count;
	const char *effect;
	/* A plain map of a global copies nothing, entry or not; this clause was meant to. */
	bool is_forced;
};

static int compare_unlisted(gconstpointer left, gconstpointer right)
{
	const struct unlisted *a = left;
	const struct unlisted *b = right;

	if (ranges_overlap(a->key.host, a->size, b->key.host, b->size))
		return 0;
	return a->key.host < b->key.host ? -1 : a->key.host > b->key.host;
}

void unlisted_add_variable(struct globals *globals, const struct step *step)
{
	const struct event_image_variable *event = EVENT_AS(image_variable, step->event);
	const struct run *run = step->process->run;
	const struct unlisted_key key = {
		{process_image(step->process, event->image), 0, event->symbol}, event->host};

	if (event->linkage > LINKAGE_external ||
	    tally_find(&globals->unlisted_globals, &key, sizeof(key)))
		return;

	struct unlisted *unlisted = TALLY_GET(&globals->unlisted_globals, struct unlisted, &key);

	unlisted->name = process_demangle(step->process, run_intern(run, event->name));
	unlisted->file = run_intern(run, event->file);
	unlisted->global = key.global;
	unlisted->size = event->size;
	unlisted->linkage = event->linkage;
	unlisted->is_certain = event->certain;
	if (!globals->unlisted_by_host)
		globals->unlisted_by_host = g_tree_new(compare_unlisted);
	if (event->host)
		g_tree_replace(globals->unlisted_by_host, unlisted, unlisted);
	else
		globals->has_unplaced_unlisted = true;
}

static bool could_be(const struct unlisted *unlisted, const struct item *item)
{
	const struct library *library = unlisted->key.global.image->library;

	if (unlisted->key.host || item->size > unlisted->size || item->host < library->begin ||
	    item->host >= library->end)
		return false;
	return *item->variable->name ? names_variable(item->variable->name, unlisted->name)
				     : item->size == unlisted->size;
}

static struct unlisted *find_unlisted(const struct globals *globals, const struct item *item)
{
	const struct unlisted key = {.key.host = item->host, .size = 1};
	struct unlisted *unlisted = g_tree_lookup(globals->unlisted_by_host, &key);

	for (size_t i = 0; !unlisted && globals->has_unplaced_unlisted &&
			   i < tally_count(&globals->unlisted_globals);
	     i++) {
		if (could_be(tally_at(&globals->unlisted_globals, i), item))
			unlisted = tally_at(&globals->unlisted_globals, i);
	}
	return unlisted && !unlisted->key.global.image->library->gone ? unlisted : NULL;
}

/* NULL for a clause that would copy nothing even if the global had an entry. */
static const char *forced_effect(const struct item *item, const struct construct *construct)
{
	if (item->type & (MAP_POINTER | MAP_ATTACH))
		return "the pointer that kernels use is not attached to the mapped data";
	if (item->event == EVENT_map_miss && construct->kind == CONSTRUCT_update)
		return "the update finds no mapping, and copies nothing";
	if ((item->type & MAP_ALWAYS) && (item->type & (MAP_TO | MAP_FROM)))
		return "this clause copies to or from a temporary";
	return NULL;
}

static void add_map(struct globals *globals, struct unlisted *unlisted, const struct item *item,
		    const struct site *site, const char *effect)
{
	const struct unlisted_map_key key = {unlisted, site};

	if (!unlisted)
		return;

	struct unlisted_map *map = TALLY_GET(&globals->unlisted_maps, struct unlisted_map, &key);

	map->variable = item->variable;
	map->count += item->event != EVENT_map_exit || !map->count;
	if (effect || !map->effect)
		map->effect = effect ? effect : "this clause maps a second copy";
	map->is_forced |= effect != NULL;
}

/* Only a copy or an attachment would come out otherwise on a runtime that does not bind it. */
static void add_bound_use(struct globals *globals, const struct step *step, const char *effect)
{
	const struct mapping *mapping = step->mapping;
	const struct item item = {.variable = step->variable, .host = mapping->host};
	struct unlisted *unlisted = uses_is_linked(&globals->uses, mapping->image, mapping->entry)
					    ? find_unlisted(globals, &item)
					    : NULL;

	if (unlisted)
		unlisted->is_bound = true;
	add_map(globals, unlisted, &item, step->construct->site, effect);
}

void unlisted_check_copy(struct globals *globals, const struct step *step)
{
	if (globals->unlisted_by_host && step->mapping && step->mapping->kind == MAPPING_global)
		add_bound_use(
			globals, step,
			step->event->type == EVENT_map_attach
				? "LLVM's runtime would not attach the pointer that kernels use"
				: "LLVM's runtime would not reach the copy that kernels use");
}

void unlisted_check_item(struct globals *globals, const struct step *step)
{
	if (!globals->unlisted_by_host)
		return;

	const struct construct *construct = step->construct;
	const struct item *item = &construct->items[construct->item_count - 1];
	const char *effect = forced_effect(item, construct);
	const bool has_entry = item->mapping && item->mapping->kind == MAPPING_global;

	if (!has_entry && (effect || item->event == EVENT_map_create))
		add_map(globals, find_unlisted(globals, item), item, construct->site, effect);
}

static const char *describe_linkage(enum linkage linkage)
{
	if (linkage == LINKAGE_static)
		return "is static";
	return linkage == LINKAGE_hidden ? "has hidden visibility" : "is not declare target";
}

static void set_fix(struct finding *finding, const struct unlisted *unlisted)
{
	if (unlisted->linkage == LINKAGE_static)
		finding_set_fix(finding,
				"give %s external linkage: remove `static`, or move it out of the "
				"unnamed namespace; rename it if another file has that name too",
				unlisted->name);
	else if (unlisted->linkage == LINKAGE_hidden)
		finding_set_fix(
			finding,
			"declare %s with __attribute__((visibility(\"default\"))), or build "
			"without -fvisibility=hidden",
			unlisted->name);
	else
		finding_set_fix(finding, "put the definition of %s in a declare target directive",
				unlisted->name);
}

/* In a stripped binary, another file's variable of that name would match too. */
static bool is_surely_of(const struct unlisted_map *map, const struct unlisted *unlisted)
{
	if (unlisted->key.host)
		return unlisted->is_certain;
	return *map->variable->name && g_str_has_suffix(map->variable->file, unlisted->file);
}

/* Adds the clauses on this global, and returns how surely one of them missed it. */
static enum certainty add_maps(const struct globals *globals, const struct unlisted *unlisted,
			       struct finding *finding)
{
	enum certainty certainty = PERHAPS;

	finding->count = 0;
	TALLY_FOR_EACH(const struct unlisted_map, map, &globals->unlisted_maps) {
		if (map->key.unlisted != unlisted)
			continue;
		finding->count += map->count;
		finding_add_site(finding, map->key.site, "%s", map->effect);
		if (map->is_forced && is_surely_of(map, unlisted))
			certainty = CERTAINLY;
	}
	return certainty;
}

static void demote_updates(const struct globals *globals, const struct unlisted *unlisted,
			   const struct finding *finding, struct report *report)
{
	TALLY_FOR_EACH(const struct unlisted_map, map, &globals->unlisted_maps)
		if (map->key.unlisted == unlisted)
			missed_update_demote(report, map->key.site, map->variable, finding);
}

static void add_definition(const struct unlisted_map *map, struct finding *finding)
{
	const struct unlisted *unlisted = map->key.unlisted;
	const struct site *variable = map->variable;
	const bool is_declared = variable->line && names_variable(variable->name, unlisted->name);
	const char *file =
		*unlisted->file ? unlisted->file : unlisted->key.global.image->library->path;

	finding_add_file(finding, is_declared ? variable->file : file,
			 is_declared ? variable->line : 0, "%s %s, so it has no offload entry",
			 unlisted->name, describe_linkage(unlisted->linkage));
}

/*
 * A cubin names no source files, so each of its statics is paired with every host static of that
 * name. The true match is the one that a kernel of the host static's own file uses.
 */
static void find_matching_static(const struct globals *globals, struct unlisted *unlisted)
{
	TALLY_FOR_EACH(const struct unlisted, other, &globals->unlisted_globals) {
		if (other->key.host != unlisted->key.host)
			continue;

		const struct users users =
			uses_find_users(&globals->uses, globals->process, other->key.global);

		for (size_t j = 0; users.certainty == CERTAINLY && j < users.count; j++) {
			if (g_str_equal(sources_file(globals->process, users.kernels[j]),
					unlisted->file)) {
				unlisted->global = other->key.global;
				unlisted->is_certain = true;
			}
		}
	}
}

static void report_unlisted(const struct globals *globals, const struct unlisted_map *first,
			    struct report *report)
{
	const struct unlisted *unlisted = first->key.unlisted;
	const struct users users =
		uses_find_users(&globals->uses, globals->process, unlisted->global);

	if (users.certainty == CERTAINLY_NOT)
		return;

	struct finding *finding =
		finding_new("global-unreachable", globals->process, first->key.site, unlisted->name,
			    "the host cannot reach the copy of %s that kernels use, because it %s",
			    unlisted->name, describe_linkage(unlisted->linkage));

	add_definition(first, finding);

	const bool is_doubtful =
		add_maps(globals, unlisted, finding) == PERHAPS || users.certainty == PERHAPS;

	if (is_doubtful && !unlisted->is_bound) {
		finding->severity = SEVERITY_NOTE;
		g_free(finding->message);
		finding->message = g_strdup_printf(
			"kernels may use another copy of %s than the mapped one, because it %s",
			unlisted->name, describe_linkage(unlisted->linkage));
	} else if (unlisted->is_bound) {
		finding->severity = is_doubtful ? SEVERITY_NOTE : SEVERITY_WARNING;
		g_free(finding->message);
		finding->message = g_strdup_printf(
			"%s %s: offtrace has bound it, but LLVM's runtime %s give a wrong result",
			unlisted->name, describe_linkage(unlisted->linkage),
			is_doubtful ? "may" : "would");
	}
	for (size_t i = 0; i < users.count; i++)
		sources_add_kernel(globals->process, finding, users.kernels[i],
				   "kernel %s %s the image's own copy", users.kernels[i]->name,
				   users.certainty == CERTAINLY ? "uses" : "may use");
	set_fix(finding, unlisted);
	demote_updates(globals, unlisted, finding, report);
	report_add_finding(report, finding);
}

void unlisted_report(struct globals *globals, struct report *report)
{
	g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);

	TALLY_FOR_EACH(const struct unlisted_map, map, &globals->unlisted_maps) {
		if (!g_hash_table_add(told, map->key.unlisted))
			continue;
		if (!map->key.unlisted->is_certain)
			find_matching_static(globals, map->key.unlisted);
		report_unlisted(globals, map, report);
	}
	g_clear_pointer(&globals->unlisted_by_host, g_tree_destroy);
	tally_clear(&globals->unlisted_maps);
	tally_clear(&globals->unlisted_globals);
}
