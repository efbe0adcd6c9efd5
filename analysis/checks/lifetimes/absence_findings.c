/* Puts absences into words. */
#include "analysis/checks/lifetimes/absences.h"

#include "analysis/util/words.h"

static const char *witness_name(const struct witness *witness)
{
	return witness->entry->is_defined ? witness->entry->name : variable_name(witness->variable);
}

/* A target or target data region both maps and releases. */
static bool is_scoped(const struct witness *witness)
{
	return witness->site->id && witness->site == witness->end_site;
}

static char *reason_words(const struct absence *absence)
{
	const int device = absence->key.device->number;

	switch (absence->reason) {
	case REASON_NEVER_MAPPED:
		return g_strdup_printf("it had never been mapped on device %d", device);
	case REASON_RELEASED:
		return g_strdup_printf("it had been released at %s%s",
				       is_scoped(&absence->witness) ? "the end of the region at "
								    : "",
				       absence->witness.end_site->place);
	case REASON_PARTLY_MAPPED:
		return g_strdup_printf("only part of it is mapped on device %d", device);
	case REASON_OTHER_DEVICE:
		return g_strdup_printf("it is mapped on device %d, not on device %d",
				       absence->witness.device->number, device);
	default:
		return g_strdup("it is not mapped");
	}
}

static void add_witness(struct finding *finding, const struct witness *witness, const char *remark)
{
	if (witness->entry->id)
		finding_add_file(finding, witness->entry->library->path, 0,
				 "%s is a declare target variable (%s)", witness_name(witness),
				 BYTES_TEXT(witness->size));
	else
		finding_add_site(finding, witness->site, "%s mapped here (%s, device %d)%s",
				 witness_name(witness), BYTES_TEXT(witness->size),
				 witness->device->number, remark);
	if (witness->end_site)
		finding_add_site(finding, witness->end_site, "released %s",
				 is_scoped(witness) ? "at the end of this region" : "here");
}

static bool lies_apart(const struct absence *absence, const struct witness *witness)
{
	return !ranges_overlap(absence->host, MAX(absence->size, 1), witness->host, witness->size);
}

static void add_witnesses(struct finding *finding, const struct absence *absence)
{
	if (absence->reason >= REASON_RELEASED)
		add_witness(finding, &absence->witness, "");
	for (unsigned i = 0; i < absence->bystander_count; i++) {
		const struct witness *bystander = &absence->bystanders[i];

		add_witness(finding, bystander,
			    lies_apart(absence, bystander) ? ", but those are other bytes" : "");
	}
}

static void set_release_fix(struct finding *finding, const struct absence *absence)
{
	const struct witness *witness = &absence->witness;

	if (absence->key.site == witness->site || absence->key.site == witness->end_site ||
	    (absence->key.kind == FINDING_UPDATE_UNMAPPED && !absence->is_update))
		finding_set_fix(
			finding,
			"release it only as often as it is mapped, and copy back at the last");
	else if (is_scoped(witness))
		finding_set_fix(finding,
				"put this directive inside a target data region that maps it");
	else
		finding_set_fix(finding, "move the release at %s after this directive",
				witness->end_site->place);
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
	else if (absence->bystander_count)
		finding_set_fix(finding, "name a section inside the mapped %s, or map this one too",
				witness_name(&absence->bystanders[0]));
	else
		finding_set_fix(finding, "map it first, with enter data map(to: %s)", name);
}

/* How far the section sticks out of the mapping that it overlaps. */
static void add_extent(struct finding *finding, const struct absence *absence)
{
	const struct witness *mapped = &absence->witness;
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

	if (absence->key.kind == FINDING_NOT_PRESENT)
		return g_strdup_printf("%s is not present: %s", name, reason);
	if (absence->key.kind == FINDING_MAPPING_OVERLAP)
		return g_strdup_printf("%s reaches beyond %s, which is already mapped", name,
				       absence->reason == REASON_PARTLY_MAPPED
					       ? witness_name(&absence->witness)
					       : "a section");
	return g_strdup_printf("%s%s%s%s) copied nothing: %s",
			       absence->is_update ? "update " : "map(",
			       absence->type & MAP_FROM ? "from" : "to",
			       absence->is_update ? "(" : ": ", name, reason);
}

static struct finding *absence_finding(const struct absence *absence, const struct process *process)
{
	const struct absence_key *key = &absence->key;
	g_autofree char *message = headline(absence);
	struct finding *finding = finding_new((enum finding_kind)key->kind, process, key->site,
					      variable_name(key->variable), "%s", message);

	add_witnesses(finding, absence);
	if (absence->reason == REASON_PARTLY_MAPPED)
		add_extent(finding, absence);
	else
		finding_add_site(finding, key->site, "%s looked for here (%s)",
				 variable_name(key->variable), BYTES_TEXT(absence->size));
	if (absence->mapped_later)
		finding_add_site(finding, absence->mapped_later, "mapped here, later");
	set_fix(finding, absence);
	finding->count = absence->times;
	finding->bytes = absence->size;
	return finding;
}

void absences_report(const struct ledger *ledger, const struct process *process,
		     struct report *report)
{
	for (size_t i = 0; i < tally_count(&ledger->absences); i++)
		report_add_finding(report,
				   absence_finding(tally_at(&ledger->absences, i), process));
}
