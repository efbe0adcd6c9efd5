#include "analysis/checks/requires/declarations.h"

#include "analysis/util/words.h"

#define NAMED_KERNEL_LIMIT 3

static bool is_told_by_calls(const struct process *process, const GArray *calls,
			     const struct library *library)
{
	bool has_calls = false;

	FOR_EACH_ITEM(const struct call, call, calls)
		has_calls |= call->library == library;
	TALLY_FOR_EACH(const struct unit, unit, &process->units)
		if (unit->key.library == library && unit->is_exact)
			return false;
	return has_calls;
}

static void add_calls(GArray *declarations, const GArray *calls, const struct library *library)
{
	FOR_EACH_ITEM(const struct call, call, calls) {
		const struct declaration declaration = {library, NULL, call->site,
							call->flags & ~REQUIRES_NONE, false};

		if (call->library == library)
			g_array_append_val(declarations, declaration);
	}
}

static void add_units(GArray *declarations, const struct process *process,
		      const struct library *library, bool trusts_silence)
{
	TALLY_FOR_EACH(const struct unit, unit, &process->units) {
		const struct declaration declaration = {library, unit, NULL,
							unit->flags & ~REQUIRES_NONE, !unit->flags};

		if (unit->key.library == library &&
		    (unit->is_exact || unit->flags || trusts_silence))
			g_array_append_val(declarations, declaration);
	}
}

GArray *declarations_list(const struct process *process, const GArray *calls)
{
	GArray *declarations = g_array_new(false, false, sizeof(struct declaration));
	/* A stripped unit that seems silent may have made a call that the trace lacks. */
	const bool trusts_silence = process_lifecycle_is_whole_since(process, process->first_time);

	FOR_EACH(const struct library, library, process->libraries) {
		if (is_told_by_calls(process, calls, library))
			add_calls(declarations, calls, library);
		else
			add_units(declarations, process, library, trusts_silence);
	}
	add_calls(declarations, calls, NULL);
	return declarations;
}

const char *declaration_name(const struct declaration *declaration)
{
	if (declaration->unit && *declaration->unit->file)
		return declaration->unit->file;
	if (declaration->site && *declaration->site->file)
		return declaration->site->file;
	if (declaration->library)
		return declaration->library->name;
	return declaration->site ? declaration->site->place : "?";
}

/* The kernels that ran come first, since only their lines are sure to be in the right file. */
static unsigned add_kernels(const struct declaration *declaration, const struct process *process,
			    struct finding *finding, const char *role)
{
	unsigned count = 0;

	for (int wants_reached = 1; wants_reached >= 0 && !count; wants_reached--) {
		for (unsigned i = 0; i < process->entries->len && count < NAMED_KERNEL_LIMIT; i++) {
			const struct entry *entry = g_ptr_array_index(process->entries, i);

			if (entry->kind != ENTRY_kernel || !unit_has(declaration->unit, entry) ||
			    (sources_site(process, entry) != NULL) != wants_reached)
				continue;
			sources_add_kernel(process, finding, entry, "this region's unit, %s, %s",
					   declaration_name(declaration), role);
			count++;
		}
	}
	return count;
}

void declaration_locate(const struct declaration *declaration, const struct process *process,
			struct finding *finding, const char *role, ...)
{
	g_autofree char *text = FORMAT_ARGUMENTS(role);

	if (declaration->unit && add_kernels(declaration, process, finding, text))
		return;
	if (declaration->library)
		finding_add_file(finding, declaration_name(declaration), 0, "%s", text);
	else
		finding_add_site(finding, declaration->site, "%s", text);
}
