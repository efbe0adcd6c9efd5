/* The mappings' part of a state dump. */
#include "src/runtime/mapping/mapping.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "src/runtime/base/emit.h"

/* Mappings that differ only in their ids and ranges. */
struct group {
	struct {
		uint32_t site, variable, entry, device, kind, count, hold, is_inherited, label;
	} key;
	struct event_mapping_state first;
	struct group *next;
};

struct dump {
	enum state_cause cause;
	uint64_t count;
	void *groups_by_key;
	struct group *groups;
	void *named_sites;
};

static int compare_addresses(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static void name_once(struct dump *dump, uint32_t id)
{
	const struct site *site = site_by_id(id);

	if (!site->id || tfind(site, &dump->named_sites, compare_addresses))
		return;
	tsearch(site, &dump->named_sites, compare_addresses);
	site_announce(site);
}

static void name_with_callers(struct dump *dump, const struct site *site)
{
	char *rest = (char *)site->frames;

	name_once(dump, site_bare(site)->id);
	for (uint32_t frame; rest && (frame = (uint32_t)strtoul(rest, &rest, 10));)
		name_once(dump, frame);
	name_once(dump, site->id);
}

/* For a recording that may have lost the sites' definitions. */
static void announce_with_names(struct dump *dump, struct event_mapping_state state)
{
	name_with_callers(dump, site_by_id(state.site));
	name_once(dump, state.label);
	name_once(dump, state.variable);
	emit(&state.header);
}

static void list(const struct mapping *mapping, void *context)
{
	struct event_mapping_state state = mapping_state(mapping, ((struct dump *)context)->cause);

	emit(&state.header);
}

static void list_with_names(const struct mapping *mapping, void *context)
{
	struct dump *dump = context;

	announce_with_names(dump, mapping_state(mapping, dump->cause));
}

static void count(const struct mapping *mapping, void *context)
{
	(void)mapping;
	((struct dump *)context)->count++;
}

static int compare_groups(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(((const struct group *)a)->key));
}

static void add_to_group(const struct mapping *mapping, void *context)
{
	struct dump *dump = context;
	const struct event_mapping_state state = mapping_state(mapping, dump->cause);
	const struct group new = {
		{state.site, state.variable, state.entry, (uint32_t)state.device, state.kind,
		 state.count, state.hold, state.inherited, state.label},
		state,
		dump->groups,
	};
	struct group **found = tfind(&new, &dump->groups_by_key, compare_groups);

	if (found) {
		(*found)->first.alike++;
		(*found)->first.alike_size += new.first.size;
		return;
	}
	dump->groups = memcpy(must_allocate(1, sizeof(new)), &new, sizeof(new));
	tsearch(dump->groups, &dump->groups_by_key, compare_groups);
}

static void list_groups(struct dump *dump)
{
	mappings_visit(add_to_group, dump);
	for (const struct group *group = dump->groups; group; group = group->next)
		announce_with_names(dump, group->first);
	tdestroy(dump->groups_by_key, free);
}

static void keep(void *site)
{
	(void)site;
}

void mappings_dump(enum state_cause cause, uint64_t limit)
{
	struct dump dump = {.cause = cause};

	if (!LISTENING(mapping_state))
		return;
	if (limit)
		mappings_visit(count, &dump);
	if (dump.count > limit)
		list_groups(&dump);
	else
		mappings_visit(limit ? list_with_names : list, &dump);
	tdestroy(dump.named_sites, keep);
}
