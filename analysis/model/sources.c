#include "analysis/model/sources.h"

#include "analysis/model/internal.h"

#include "analysis/util/words.h"

#include <string.h>

void sources_add_unit(const struct step *step)
{
	const struct event_unit *event = EVENT_AS(unit, step->event);
	const struct unit_key key = {process_library(step->process, event->library), event->unit};

	*TALLY_GET(&step->process->units, struct unit, &key) = (struct unit){
		.key = key,
		.file = run_intern(step->process->run, event->file ? event->file : ""),
		.first = event->first,
		.entry_count = event->entries,
		.flags = event->flags,
		.is_exact = event->exact,
	};
}

void sources_add_construct(const struct step *step)
{
	const struct construct *construct = step->construct;

	if (construct->kernel->id && !sources_site(step->process, construct->kernel))
		id_map_set(&step->process->sites_by_kernel, construct->kernel->id,
			   (void *)construct->site);
}

bool unit_has(const struct unit *unit, const struct entry *entry)
{
	return entry->library == unit->key.library && entry->id - unit->first < unit->entry_count;
}

const struct unit *sources_unit(const struct process *process, const struct entry *entry)
{
	TALLY_FOR_EACH(const struct unit, unit, &process->units)
		if (unit_has(unit, entry))
			return unit;
	return NULL;
}

const struct site *sources_site(const struct process *process, const struct entry *kernel)
{
	return id_map_get(&process->sites_by_kernel, kernel->id);
}

const char *sources_file(const struct process *process, const struct entry *entry)
{
	const struct unit *unit = sources_unit(process, entry);

	return unit && *unit->file ? unit->file : entry->library->path;
}

void sources_add_kernel(const struct process *process, struct finding *finding,
			const struct entry *kernel, const char *role, ...)
{
	const struct site *site = sources_site(process, kernel);
	const struct unit *unit = sources_unit(process, kernel);
	g_autofree char *text = FORMAT_ARGUMENTS(role);

	if (unit && *unit->file && !(site && site->line))
		finding_add_file(finding, unit->file, kernel->line, "%s", text);
	else if (site)
		finding_add_site(finding, site, "%s", text);
	else
		finding_add_file(finding, kernel->library->path, 0, "%s", text);
}

const char *global_name(const struct process *process, const char *symbol)
{
	static const char suffix[] = "_decl_tgt_ref_ptr";
	g_autofree char *plain = g_strdup(symbol);

	if (g_str_has_suffix(plain, suffix))
		plain[strlen(plain) - strlen(suffix)] = '\0';
	return process_demangle(process, run_intern(process->run, plain));
}

bool names_variable(const char *expression, const char *name)
{
	const char *scope = strrchr(name, ':');
	const char *plain = scope && !g_str_has_prefix(expression, name) ? scope + 1 : name;

	return g_str_has_prefix(expression, plain) && strchr("[.-", expression[strlen(plain)]);
}

static bool is_exiting(const struct process *process)
{
	FOR_EACH(const struct library, library, process->libraries)
		if (library->is_program && library->unregistered)
			return true;
	return process->ending == ENDING_NORMAL;
}

bool library_was_closed(const struct library *library, const struct process *process)
{
	return library->gone || (library->unregistered && !is_exiting(process) &&
				 process_lifecycle_is_whole_since(process, library->unregistered));
}
