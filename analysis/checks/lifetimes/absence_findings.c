/* Puts absences into words. */
#include "analysis/checks/lifetimes/absences.h"

#include "analysis/util/words.h"

static const char *related_name(const struct related_mapping *related)
{
	return data_name(related->entry, related->variable);
}

/* A target or target data region both maps and releases. */
static bool is_scoped(const struct related_mapping *related)
{
	return related->site->id && related->site == related->end_site;
}

static char *reason_words(const struct absence *absence)
{
	const int device = absence->key.device->number;

	switch (absence->reason) {
	case REASON_NEVER_MAPPED:
		return g_strdup_printf("it had never been mapped on device %d", device);
	case REASON_RELEASED:
		return g_strdup_printf("it had been released at %s%s",
				       is_scoped(&absence->related) ? "the end of the region at "
								    : "",
				       absence->related.end_site->place);
	case REASON_PARTLY_MAPPED:
		return g_strdup_printf("only part of it is mapped on device %d", device);
	case REASON_OTHER_DEVICE:
		return g_strdup_printf("it is mapped on device %d, not on device %d",
				       absence->related.device->number, device);
	default:
		return g_strdup("it is not mapped");
	}
}

static void add_related(struct finding *finding, const struct related_mapping *related,
			const char *remark)
{
	if (related->entry->id)
		finding_add_file(finding, related->entry->library->path, 0,
				 "%s is a declare target variable (%s)", related_name(related),
				 BYTES_TEXT(related->size));
	else
		finding_add_site(finding, related->site, "%s mapped here (%s, device %d)%s",
				 related_name(related), BYTES_TEXT(related->size),
				 related->device->number, remark);
	if (!related->entry->id && !*remark)
		finding_set_shared_role(finding, "mapped here");
	if (related->end_site)
		finding_add_site(finding, related->end_site, "released %s",
				 is_scoped(related) ? "at the end of this region" : "here");
}

static void add_related_mappings(struct finding *finding, const struct absence *absence)
{
	if (absence->reason >= REASON_RELEASED)
		add_related(finding, &absence->related, "");
	for (unsigned i = 0; i < absence->other_count; i++) {
		const struct related_mapping *other = &absence->others[i];

		add_related(finding, other,
			    touches(absence, other->host, other->size)
				    ? ""
				    : ", but those are other bytes");
	}
}

static void set_release_fix(struct finding *finding, const struct absence *absence)
{
	const struct related_mapping *related = &absence->related;

	if (absence->key.site == related->site || absence->key.site == related->end_site ||
	    (absence->key.kind == ABSENCE_UPDATE_UNMAPPED && !absence->is_update))
		finding_set_fix(
			finding,
			"release it only as often as it is mapped, and copy back at the last");
	else if (is_scoped(related))
		finding_set_fix(finding,
				"put this directive inside a target data region that maps it");
	else
		finding_set_fix(finding, "move the release at %s after this directive",
				related->end_site->place);
}

static void set_fix(struct finding *finding, const struct absence *absence)
{
	const char *name = absence->key.variable->id ? variable_name(absence->key.variable) : "...";

	if (absence->reason == REASON_RELEASED)
		set_release_fix(finding, absence);
	else if (absence->reason == REASON_PARTLY_MAPPED)
		finding_set_fix(
			finding,
			"map the whole range at first, or keep this section inside the mapped one");
	else if (absence->reason == REASON_OTHER_DEVICE)
		finding_set_fix(finding, "give both directives the same device clause");
	else if (absence->mapped_later)
		finding_set_fix(finding, "move this directive after the mapping at %s",
				absence->mapped_later->place);
	else if (absence->other_count)
		finding_set_fix(finding, "name a section inside the mapped %s, or map this one too",
				related_name(&absence->others[0]));
	else
		finding_set_fix(finding, "map it first, with enter data map(to: %s)", name);
}

/* How far the section sticks out of the mapping that it overlaps. */
static void add_extent(struct finding *finding, const struct absence *absence)
{
	const struct related_mapping *mapped = &absence->related;
	const uint64_t end = add_capped(absence->host, absence->size);
	const uint64_t before = mapped->host - MIN(mapped->host, absence->host);
	const uint64_t after = end - MIN(end, add_capped(mapped->host, mapped->size));
	g_autoptr(GString) role = g_string_new(NULL);

	if (before)
		g_string_append_printf(role, " begins %s before", BYTES_TEXT(before));
	if (after || !before)
		g_string_append_printf(role, "%s ends %s after", before ? " and" : "",
				       BYTES_TEXT(after));
	finding_add_site(finding, absence->key.site, "%s, of %s,%s the mapped section",
			 variable_name(absence->key.variable), BYTES_TEXT(absence->size),
			 role->str);
}

static char *headline(const struct absence *absence)
{
	const char *name = variable_name(absence->key.variable);
	g_autofree char *reason = reason_words(absence);

	if (absence->key.kind == ABSENCE_NOT_PRESENT)
		return g_strdup_printf("%s is not present: %s", name, reason);
	if (absence->key.kind == ABSENCE_MAPPING_OVERLAP)
		return g_strdup_printf("%s reaches beyond %s, which is already mapped", name,
				       absence->reason == REASON_PARTLY_MAPPED
					       ? related_name(&absence->related)
					       : "a section");
	return g_strdup_printf("%s%s%s%s) copied nothing: %s",
			       absence->is_update ? "update " : "map(",
			       absence->type & MAP_FROM ? "from" : "to",
			       absence->is_update ? "(" : ": ", name, reason);
}

static struct finding *absence_finding(const struct absence *absence, const struct process *process)
{
	static const char *const ids[] = {"mapping-overlap", "not-present", "update-unmapped"};
	const struct absence_key *key = &absence->key;
	g_autofree char *message = headline(absence);
	struct finding *finding = finding_new(ids[key->kind], process, key->site,
					      variable_name(key->variable), "%s", message);

	add_related_mappings(finding, absence);
	if (absence->reason == REASON_PARTLY_MAPPED)
		add_extent(finding, absence);
	else
		finding_add_site(finding, key->site, "%s looked for here (%s)",
				 variable_name(key->variable), BYTES_TEXT(absence->size));
	finding_set_shared_role(finding, "looked for here");
	if (absence->mapped_later)
		finding_add_site(finding, absence->mapped_later, "mapped here, later");
	set_fix(finding, absence);
	finding->count = absence->times;
	finding->bytes = absence->size;
	return finding;
}

void absences_report(const struct process_tallies *tallies, const struct process *process,
		     struct report *report)
{
	TALLY_FOR_EACH(const struct absence, absence, &tallies->absences)
		report_add_finding(report, absence_finding(absence, process));
}
