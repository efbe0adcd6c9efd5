#include "analysis/model/sources.h"

#include <string.h>

void sources_add_unit(struct sources *sources, const struct step *step)
{
	const struct event_unit *event = EVENT_AS(unit, step->event);
	const struct unit_key key = {process_library(step->process, event->library), event->unit};

	*TALLY_GET(&sources->units, struct unit, &key) = (struct unit){
		.key = key,
		.file = run_intern(step->process->run, event->file ? event->file : ""),
		.first = event->first,
		.entry_count = event->entries,
		.flags = event->flags,
		.is_exact = event->exact,
	};
}

void sources_add_construct(struct sources *sources, const struct step *step)
{
	const struct construct *construct = step->construct;

	if (construct->kernel->id && !sources_site(sources, construct->kernel))
		id_map_set(&sources->sites_by_kernel, construct->kernel->id,
			   (void *)construct->site);
}

void sources_clear(struct sources *sources)
{
	tally_clear(&sources->units);
	id_map_clear(&sources->sites_by_kernel, NULL);
}

bool unit_has(const struct unit *unit, const struct entry *entry)
{
	return entry->library == unit->key.library && entry->id - unit->first < unit->entry_count;
}

const struct unit *sources_unit(const struct sources *sources, const struct entry *entry)
{
	for (size_t i = 0; i < tally_count(&sources->units); i++) {
		const struct unit *unit = tally_at(&sources->units, i);

		if (unit_has(unit, entry))
			return unit;
	}
	return NULL;
}

const struct site *sources_site(const struct sources *sources, const struct entry *kernel)
{
	return id_map_get(&sources->sites_by_kernel, kernel->id);
}

const char *sources_file(const struct sources *sources, const struct entry *entry)
{
	const struct unit *unit = sources_unit(sources, entry);

	return unit && *unit->file ? unit->file : entry->library->path;
}

void sources_add_kernel(const struct sources *sources, struct finding *finding,
			const struct entry *kernel, const char *role, ...)
{
	const struct site *site = sources_site(sources, kernel);
	const struct unit *unit = sources_unit(sources, kernel);
	va_list arguments;

	va_start(arguments, role);
	g_autofree char *text = g_strdup_vprintf(role, arguments);
	va_end(arguments);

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
	for (unsigned i = 0; i < process->libraries->len; i++) {
		const struct library *library = g_ptr_array_index(process->libraries, i);

		if (library->is_program && library->unregistered)
			return true;
	}
	return process->ending == ENDING_NORMAL;
}

bool library_was_closed(const struct library *library, const struct process *process)
{
	return library->gone || (library->unregistered && !is_exiting(process) &&
				 process_lifecycle_is_whole_since(process, library->unregistered));
}
