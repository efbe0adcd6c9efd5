#include "analysis/checks/lifetimes/lifetimes.h"

#include <string.h>

#include "analysis/util/words.h"

/* Sites beyond these are not named. */
#define MAX_HOLDERS 32

static unsigned holder_count(const struct life *life)
{
	return !!life->first.site + (life->others ? life->others->len : 0);
}

static struct holder *holder_at(const struct life *life, unsigned index)
{
	return index ? &g_array_index(life->others, struct holder, index - 1)
		     : (struct holder *)&life->first;
}

static struct holder *find_holder(struct life *life, const struct site *site)
{
	const unsigned count = holder_count(life);

	for (unsigned i = 0; i < count; i++)
		if (holder_at(life, i)->site == site)
			return holder_at(life, i);
	if (count == MAX_HOLDERS)
		return NULL;
	if (count)
		life->others = g_array_set_size(
			life->others ?: g_array_new(FALSE, TRUE, sizeof(struct holder)), count);
	holder_at(life, count)->site = site;
	return holder_at(life, count);
}

void life_take_change(struct life *life, const struct step *step)
{
	const enum count_change change = step->event->type == EVENT_map_create
						 ? CHANGE_incremented
						 : EVENT_AS(map_enter, step->event)->change;

	if (change != CHANGE_incremented && change != CHANGE_decremented &&
	    change != CHANGE_cleared)
		return;

	struct holder *holder = find_holder(life, step->construct->site);

	if (holder)
		++*(change == CHANGE_incremented ? &holder->enters : &holder->exits);
}

/* Other threads may still be in their regions when one exits. */
struct id_map leaks_count_running(const struct process *process)
{
	struct id_map running = {0};

	FOR_EACH(const struct thread, thread, process->threads) {
		const struct construct *construct = &thread->outermost;
		g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

		for (size_t i = 0; construct->is_open && i < construct->item_count; i++) {
			struct mapping *mapping = construct->items[i].mapping;

			if (mapping && g_hash_table_add(seen, mapping))
				id_map_set(&running, mapping->id,
					   GSIZE_TO_POINTER(GPOINTER_TO_SIZE(id_map_get(
								    &running, mapping->id)) +
							    1));
		}
	}
	return running;
}

static bool has_open_construct(const struct process *process, const struct site *site)
{
	FOR_EACH(const struct thread, thread, process->threads)
		if (thread->outermost.is_open && thread->outermost.site == site)
			return true;
	return false;
}

/* Without its items, a region that is still running is known by its site or its kernel. */
static bool may_be_a_running_regions(const struct mapping *mapping)
{
	const struct process *process = mapping->process;

	if (process->level > LEVEL_LIFECYCLE)
		return has_open_construct(process, mapping->site);
	FOR_EACH(const struct entry, entry, process->entries)
		if (entry->line && entry->line == mapping->site->line &&
		    g_str_has_prefix(entry->function, mapping->site->name))
			return true;
	return false;
}

/* The runtime's own list at exit proves a leak, whatever the trace lacks before it. */
static bool is_leak(const struct mapping *mapping, const struct id_map *running)
{
	const struct process *process = mapping->process;

	if (process->ending != ENDING_NORMAL || mapping->kind != MAPPING_clause ||
	    mapping->is_inherited)
		return false;
	if ((!mapping_is_whole(mapping) || process->has_folded_exit_dump) &&
	    (!mapping->is_listed_at_exit || may_be_a_running_regions(mapping)))
		return false;
	return (uint64_t)mapping->count + mapping->hold >
	       GPOINTER_TO_SIZE(id_map_get(running, mapping->id));
}

/* For `m->cells[:n]`, clang first maps the bare pointer, as `m`. That leaks with its pointee. */
static bool only_anchors_the_next(const struct mapping *mapping)
{
	const struct mapping *next = mapping->link.next ? mapping->link.next->data : NULL;
	const char *name = mapping_name(mapping);

	if (!next || mapping->size != sizeof(void *) || mapping->type & MAP_TO ||
	    next->site != mapping->site || next->count < mapping->count ||
	    !g_str_has_prefix(mapping_name(next), name))
		return false;

	const char *rest = mapping_name(next) + strlen(name);

	return *rest == '.' || g_str_has_prefix(rest, "->");
}

static void add_holder(struct finding *finding, const struct holder *holder)
{
	const bool enters = holder->enters > holder->exits;
	const uint32_t times =
		enters ? holder->enters - holder->exits : holder->exits - holder->enters;

	if (times == 1)
		finding_add_site(finding, holder->site, "%s here", enters ? "entered" : "released");
	else if (times)
		finding_add_site(finding, holder->site, "%s here %s",
				 enters ? "entered" : "released", COUNT_TEXT(times, "time"));
}

static void add_story(struct finding *finding, const struct life *life,
		      const struct mapping *mapping)
{
	const struct holder *first = holder_count(life) ? holder_at(life, 0) : NULL;

	if (!first || first->site != mapping->site || first->enters <= first->exits)
		finding_add_site(finding, mapping->site, "mapped here");
	for (unsigned i = 0; i < holder_count(life); i++)
		add_holder(finding, holder_at(life, i));
}

/* Whatever one directive leaves behind lacks one exit data, whoever called it. */
static void set_sharing(struct finding *finding, const struct mapping *mapping)
{
	finding->smallest = finding->largest = mapping->size;
	finding_share_text(finding, "%d", mapping->device->number);
	finding_share_line(finding, PLACE_OF(mapping->site));
	finding_set_shared_message(
		finding,
		THE_VARIABLES " stayed mapped on device %d until the exit (" THE_BYTES " in all)",
		mapping->device->number);
}

void leak_report(const struct life *life, const struct mapping *mapping,
		 const struct id_map *running, struct report *report)
{
	if (!is_leak(mapping, running) || only_anchors_the_next(mapping))
		return;

	const char *name = mapping_name(mapping);
	struct finding *finding = finding_new(
		"mapping-leak", mapping->process, mapping->site, name,
		"%s is still mapped on device %d at exit (%s, count %u%s)%s", name,
		mapping->device->number, BYTES_TEXT(mapping->size), mapping->count + mapping->hold,
		mapping->hold ? ", held by ompx_hold" : "",
		mapping_is_whole(mapping) ? "" : "; the trace may lack some that entered it");

	add_story(finding, life, mapping);
	if (mapping->hold)
		finding_set_fix(finding, "leave the target data region before the program exits");
	else
		finding_set_fix(
			finding,
			"give each enter data its exit data, or end with exit data map(delete: %s)",
			mapping->variable->id ? name : "...");
	finding->count = add_capped(1, mapping_alike(mapping).count);
	finding->bytes = add_capped(mapping->size, mapping_alike(mapping).size);
	finding->cause = life->origin->key.position;
	set_sharing(finding, mapping);
	finding_set_mapping(finding, mapping);
	report_add_finding(report, finding);
}
