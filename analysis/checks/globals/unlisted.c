/*
 * global-unreachable, for a global without an entry. The runtime takes it for any other memory, so
 * a clause maps a second copy, while kernels go on using the one in their image.
 */
#include "analysis/checks/globals/state.h"

struct stray {
	struct stray_key {
		struct global global;
		uint64_t host; /* 0 if the host's file is stripped. */
	} key;
	struct global global; /* The key's, unless find_partner knows better. */
	const char *name, *file;
	uint64_t size;
	enum linkage linkage;
	bool is_certain;
};

struct stray_map {
	struct stray_map_key {
		struct stray *stray;
		const struct site *site;
	} key;
	const struct site *variable;
	uint64_t count;
	const char *effect;
	/* A plain map of a global copies nothing, entry or not; this clause was meant to. */
	bool is_forced;
};

static int compare_strays(gconstpointer left, gconstpointer right)
{
	const struct stray *a = left;
	const struct stray *b = right;

	if (ranges_overlap(a->key.host, a->size, b->key.host, b->size))
		return 0;
	return a->key.host < b->key.host ? -1 : a->key.host > b->key.host;
}

void strays_add_variable(struct globals *globals, const struct step *step)
{
	const struct event_image_variable *event = EVENT_AS(image_variable, step->event);
	const struct run *run = step->process->run;
	const struct stray_key key = {
		{process_image(step->process, event->image), 0, event->symbol}, event->host};

	if (event->linkage > LINKAGE_external || tally_find(&globals->strays, &key, sizeof(key)))
		return;

	struct stray *stray = TALLY_GET(&globals->strays, struct stray, &key);

	stray->name = process_demangle(step->process, run_intern(run, event->name));
	stray->file = run_intern(run, event->file);
	stray->global = key.global;
	stray->size = event->size;
	stray->linkage = event->linkage;
	stray->is_certain = event->certain;
	if (!globals->strays_by_host)
		globals->strays_by_host = g_tree_new(compare_strays);
	if (event->host)
		g_tree_replace(globals->strays_by_host, stray, stray);
	else
		globals->has_unplaced_strays = true;
}

static bool could_be(const struct stray *stray, const struct item *item)
{
	const struct library *library = stray->key.global.image->library;

	if (stray->key.host || item->size > stray->size || item->host < library->begin ||
	    item->host >= library->end)
		return false;
	return *item->variable->name ? names_variable(item->variable->name, stray->name)
				     : item->size == stray->size;
}

static struct stray *find_stray(const struct globals *globals, const struct item *item)
{
	const struct stray key = {.key.host = item->host, .size = 1};
	struct stray *stray = g_tree_lookup(globals->strays_by_host, &key);

	for (size_t i = 0;
	     !stray && globals->has_unplaced_strays && i < tally_count(&globals->strays); i++) {
		if (could_be(tally_at(&globals->strays, i), item))
			stray = tally_at(&globals->strays, i);
	}
	return stray && !stray->key.global.image->library->gone ? stray : NULL;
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

void strays_check_item(struct globals *globals, const struct step *step)
{
	if (!globals->strays_by_host)
		return;

	const struct construct *construct = step->construct;
	const struct item *item = &construct->items[construct->item_count - 1];
	const char *effect = forced_effect(item, construct);
	const bool has_entry = item->mapping && item->mapping->kind == MAPPING_global;
	const struct stray_map_key key = {!has_entry && (effect || item->event == EVENT_map_create)
						  ? find_stray(globals, item)
						  : NULL,
					  construct->site};

	if (!key.stray)
		return;

	struct stray_map *map = TALLY_GET(&globals->stray_maps, struct stray_map, &key);

	map->variable = item->variable;
	map->count += item->event != EVENT_map_exit || !map->count;
	if (effect || !map->effect)
		map->effect = effect ? effect : "this clause maps a second copy";
	map->is_forced |= effect != NULL;
}

static const char *describe_linkage(enum linkage linkage)
{
	if (linkage == LINKAGE_static)
		return "is static";
	return linkage == LINKAGE_hidden ? "has hidden visibility" : "is not declare target";
}

static void set_fix(struct finding *finding, const struct stray *stray)
{
	if (stray->linkage == LINKAGE_static)
		finding_set_fix(finding,
				"give %s external linkage: remove `static`, or move it out of the "
				"unnamed namespace",
				stray->name);
	else if (stray->linkage == LINKAGE_hidden)
		finding_set_fix(
			finding,
			"declare %s with __attribute__((visibility(\"default\"))), or build "
			"without -fvisibility=hidden",
			stray->name);
	else
		finding_set_fix(finding, "put the definition of %s in a declare target directive",
				stray->name);
}

/* In a stripped binary, another file's variable of that name would match too. */
static bool is_surely_of(const struct stray_map *map, const struct stray *stray)
{
	if (stray->key.host)
		return stray->is_certain;
	return *map->variable->name && g_str_has_suffix(map->variable->file, stray->file);
}

/* Adds the clauses on this global, and returns how surely one of them went astray. */
static enum certainty add_maps(const struct globals *globals, const struct stray *stray,
			       struct finding *finding)
{
	enum certainty certainty = PERHAPS;

	finding->count = 0;
	for (size_t i = 0; i < tally_count(&globals->stray_maps); i++) {
		const struct stray_map *map = tally_at(&globals->stray_maps, i);

		if (map->key.stray != stray)
			continue;
		finding->count += map->count;
		finding_add_site(finding, map->key.site, "%s", map->effect);
		if (map->is_forced && is_surely_of(map, stray))
			certainty = CERTAINLY;
	}
	return certainty;
}

static void fold_updates(const struct globals *globals, const struct stray *stray,
			 const struct finding *finding, struct report *report)
{
	for (size_t i = 0; i < tally_count(&globals->stray_maps); i++) {
		const struct stray_map *map = tally_at(&globals->stray_maps, i);

		if (map->key.stray == stray)
			globals_fold_update(report, map->key.site, map->variable, finding);
	}
}

static void add_definition(const struct stray_map *map, struct finding *finding)
{
	const struct stray *stray = map->key.stray;
	const struct site *variable = map->variable;
	const bool is_declared = variable->line && names_variable(variable->name, stray->name);
	const char *file = *stray->file ? stray->file : stray->key.global.image->library->path;

	finding_add_file(finding, is_declared ? variable->file : file,
			 is_declared ? variable->line : 0, "%s %s, so it has no offload entry",
			 stray->name, describe_linkage(stray->linkage));
}

/*
 * A cubin names no source files, so each of its statics is paired with every host static of that
 * name. The true partner is the one that a kernel of the host static's own file uses.
 */
static void find_partner(const struct globals *globals, struct stray *stray)
{
	for (size_t i = 0; i < tally_count(&globals->strays); i++) {
		const struct stray *other = tally_at(&globals->strays, i);

		if (other->key.host != stray->key.host)
			continue;

		const struct users users = uses_find_users(&globals->uses, &globals->sources,
							   globals->process, other->key.global);

		for (size_t j = 0; users.certainty == CERTAINLY && j < users.count; j++) {
			if (g_str_equal(sources_file(&globals->sources, users.kernels[j]),
					stray->file)) {
				stray->global = other->key.global;
				stray->is_certain = true;
			}
		}
	}
}

static void report_stray(const struct globals *globals, const struct stray_map *first,
			 struct report *report)
{
	const struct stray *stray = first->key.stray;
	const struct users users =
		uses_find_users(&globals->uses, &globals->sources, globals->process, stray->global);

	if (users.certainty == CERTAINLY_NOT)
		return;

	struct finding *finding = finding_new(
		FINDING_GLOBAL_UNREACHABLE, globals->process, first->key.site, stray->name,
		"the host cannot reach the copy of %s that kernels use, because it %s", stray->name,
		describe_linkage(stray->linkage));

	add_definition(first, finding);
	if (add_maps(globals, stray, finding) == PERHAPS || users.certainty == PERHAPS) {
		finding->severity = SEVERITY_NOTE;
		g_free(finding->message);
		finding->message = g_strdup_printf(
			"kernels may use another copy of %s than the mapped one, because it %s",
			stray->name, describe_linkage(stray->linkage));
	}
	for (size_t i = 0; i < users.count; i++)
		sources_add_kernel(&globals->sources, finding, users.kernels[i],
				   "kernel %s %s the image's own copy", users.kernels[i]->name,
				   users.certainty == CERTAINLY ? "uses" : "may use");
	set_fix(finding, stray);
	fold_updates(globals, stray, finding, report);
	report_add_finding(report, finding);
}

void strays_report(struct globals *globals, struct report *report)
{
	g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < tally_count(&globals->stray_maps); i++) {
		const struct stray_map *map = tally_at(&globals->stray_maps, i);

		if (!g_hash_table_add(told, map->key.stray))
			continue;
		if (!map->key.stray->is_certain)
			find_partner(globals, map->key.stray);
		report_stray(globals, map, report);
	}
	g_clear_pointer(&globals->strays_by_host, g_tree_destroy);
	tally_clear(&globals->stray_maps);
	tally_clear(&globals->strays);
}
