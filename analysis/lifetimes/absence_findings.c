/* Puts absences into words. */
#include "analysis/lifetimes/absences.h"

#include <inttypes.h>

#include "analysis/util/words.h"

static const char *witness_name(const struct witness *witness)
{
	return witness->entry->is_defined ? witness->entry->name : variable_name(witness->variable);
}

static char *reason_words(const struct absence *absence)
{
	const int device = absence->key.device->number;

	switch (absence->reason) {
	case REASON_NEVER_MAPPED:
		return g_strdup_printf("it had never been mapped on device %d", device);
	case REASON_RELEASED:
		return g_strdup_printf("it had been released at %s",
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

static void add_witness(struct finding *finding, const struct absence *absence)
{
	const struct witness *witness = &absence->witness;

	if (absence->reason < REASON_RELEASED)
		return;
	if (witness->entry->id)
		finding_add_file(finding, witness->entry->library->path, 0,
				 "%s is a declare target variable (%s)", witness_name(witness),
				 BYTES_TEXT(witness->size));
	else
		finding_add_site(finding, witness->site, "%s mapped here (%s, device %d)",
				 witness_name(witness), BYTES_TEXT(witness->size),
				 witness->device->number);
	if (absence->reason == REASON_RELEASED)
		finding_add_site(finding, witness->end_site, "released here");
}

static void set_fix(struct finding *finding, const struct absence *absence)
{
	const char *name = absence->key.variable->id ? variable_name(absence->key.variable) : "...";

	if (absence->reason == REASON_RELEASED)
		finding_set_fix(finding, "move the release at %s after this directive",
				absence->witness.end_site->place);
	else if (absence->reason == REASON_PARTLY_MAPPED)
		finding_set_fix(
			finding,
			"map the whole range at first, or keep this section inside the mapped one");
	else if (absence->reason == REASON_OTHER_DEVICE)
		finding_set_fix(finding, "give both directives the same device clause");
	else if (absence->mapped_later)
		finding_set_fix(finding, "move this directive after the mapping at %s",
				absence->mapped_later->place);
	else
		finding_set_fix(finding, "map it first, with enter data map(to: %s)", name);
}

/* Where the section lies, in bytes from the start of the mapping that it overlaps. */
static void add_extent(struct finding *finding, const struct absence *absence)
{
	const uint64_t start = absence->host - absence->witness.host;

	finding_add_site(finding, absence->key.site,
			 "%s needs bytes %" PRId64 " to %" PRId64 " of a mapping of %" PRIu64,
			 variable_name(absence->key.variable), (int64_t)start,
			 (int64_t)(start + absence->size), absence->witness.size);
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

	add_witness(finding, absence);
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
