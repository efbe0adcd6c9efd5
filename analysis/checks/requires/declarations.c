#include "analysis/checks/requires/declarations.h"

#define NAMED_KERNEL_LIMIT 3

static bool is_told_by_calls(const struct sources *sources, const GArray *calls,
			     const struct library *library)
{
	bool has_calls = false;

	for (unsigned i = 0; i < calls->len; i++)
		has_calls |= g_array_index(calls, struct call, i).library == library;
	for (size_t i = 0; has_calls && i < tally_count(&sources->units); i++) {
		const struct unit *unit = tally_at(&sources->units, i);

		if (unit->key.library == library && unit->is_exact)
			return false;
	}
	return has_calls;
}

static void add_calls(GArray *parties, const GArray *calls, const struct library *library)
{
	for (unsigned i = 0; i < calls->len; i++) {
		const struct call *call = &g_array_index(calls, struct call, i);
		const struct party party = {library, NULL, call->site, call->flags & ~REQUIRES_NONE,
					    false};

		if (call->library == library)
			g_array_append_val(parties, party);
	}
}

static void add_units(GArray *parties, const struct sources *sources, const struct library *library,
		      bool trusts_silence)
{
	for (size_t i = 0; i < tally_count(&sources->units); i++) {
		const struct unit *unit = tally_at(&sources->units, i);
		const struct party party = {library, unit, NULL, unit->flags & ~REQUIRES_NONE,
					    !unit->flags};

		if (unit->key.library == library &&
		    (unit->is_exact || unit->flags || trusts_silence))
			g_array_append_val(parties, party);
	}
}

GArray *parties_list(const struct process *process, const struct sources *sources,
		     const GArray *calls)
{
	GArray *parties = g_array_new(false, false, sizeof(struct party));
	/* A stripped unit that seems silent may have made a call that the trace lacks. */
	const bool trusts_silence = process_lifecycle_is_whole_since(process, process->first_time);

	for (unsigned i = 0; i < process->libraries->len; i++) {
		const struct library *library = g_ptr_array_index(process->libraries, i);

		if (is_told_by_calls(sources, calls, library))
			add_calls(parties, calls, library);
		else
			add_units(parties, sources, library, trusts_silence);
	}
	add_calls(parties, calls, NULL);
	return parties;
}

const char *party_name(const struct party *party)
{
	if (party->unit && *party->unit->file)
		return party->unit->file;
	if (party->site && *party->site->file)
		return party->site->file;
	if (party->library)
		return party->library->name;
	return party->site ? party->site->place : "?";
}

/* The kernels that ran come first, since only their lines are sure to be in the right file. */
static unsigned add_kernels(const struct party *party, const struct sources *sources,
			    const struct process *process, struct finding *finding,
			    const char *role)
{
	unsigned count = 0;

	for (int wants_reached = 1; wants_reached >= 0 && !count; wants_reached--) {
		for (unsigned i = 0; i < process->entries->len && count < NAMED_KERNEL_LIMIT; i++) {
			const struct entry *entry = g_ptr_array_index(process->entries, i);

			if (entry->kind != ENTRY_kernel || !unit_has(party->unit, entry) ||
			    (sources_site(sources, entry) != NULL) != wants_reached)
				continue;
			sources_add_kernel(sources, finding, entry, "this region's unit, %s, %s",
					   party_name(party), role);
			count++;
		}
	}
	return count;
}

void party_locate(const struct party *party, const struct sources *sources,
		  const struct process *process, struct finding *finding, const char *role, ...)
{
	va_list arguments;

	va_start(arguments, role);
	g_autofree char *text = g_strdup_vprintf(role, arguments);
	va_end(arguments);

	if (party->unit && add_kernels(party, sources, process, finding, text))
		return;
	if (party->library)
		finding_add_file(finding, party_name(party), 0, "%s", text);
	else
		finding_add_site(finding, party->site, "%s", text);
}
