/*
 * global-unreachable, for a global whose device copy is in another library's image. Each image is
 * linked alone, so its kernels get the host's copy, a copy of their own, or a null pointer.
 */
#include <string.h>

#include "analysis/checks/globals/state.h"

enum foreign_kind {
	FOREIGN_UNDEFINED,
	FOREIGN_REFERENCE, /* Its pointer to a link or unified variable is never set. */
	FOREIGN_DUPLICATE, /* It defines the global too, but the host's is mapped to the other. */
};

struct foreign_global {
	struct global global;
	enum foreign_kind kind;
	const char *symbol;
	const struct entry *owner; /* If the binding showed it. */
};

struct global_copy {
	const struct entry *entry;
	const struct site *site; /* The first. */
};

void foreign_add_variable(struct globals *globals, const struct step *step)
{
	const struct event_image_variable *event = EVENT_AS(image_variable, step->event);
	const struct global global = {process_image(step->process, event->image), 0, event->symbol};

	if (event->linkage == LINKAGE_undefined || event->linkage == LINKAGE_reference)
		*TALLY_GET(&globals->foreign_globals, struct foreign_global,
			   &global) = (struct foreign_global){
			global,
			event->linkage == LINKAGE_undefined ? FOREIGN_UNDEFINED : FOREIGN_REFERENCE,
			run_intern(step->process->run, event->name), NULL};
}

static const struct entry *find_owner(const struct process *process, const struct library *library,
				      const char *symbol)
{
	FOR_EACH(const struct entry, entry, process->entries)
		if (entry->size && entry->library != library && g_str_equal(entry->symbol, symbol))
			return entry;
	return NULL;
}

void foreign_check_binding(struct globals *globals, const struct step *step)
{
	const struct event_global_bound *event = EVENT_AS(global_bound, step->event);
	const struct entry *entry = process_entry(step->process, event->entry);
	const struct global global = {process_image(step->process, event->image), entry->id, 0};

	/* Under unified memory the runtime points every image's reference at the host's variable.
	 */
	const bool is_link = entry->kind == ENTRY_link &&
			     !(step->process->requirements & REQUIRES_UNIFIED_SHARED_MEMORY);

	if (event->mapping || (entry->kind != ENTRY_global && !is_link))
		return;

	const struct entry *owner = find_owner(step->process, entry->library, entry->symbol);

	if (owner && owner->host == entry->host)
		*TALLY_GET(&globals->foreign_globals, struct foreign_global, &global) =
			(struct foreign_global){global,
						is_link ? FOREIGN_REFERENCE : FOREIGN_DUPLICATE,
						entry->symbol, owner};
}

void foreign_count_copy(struct globals *globals, const struct step *step)
{
	struct global_copy *copy =
		TALLY_GET(&globals->global_copies, struct global_copy, &step->mapping->entry);

	if (!copy->site)
		copy->site = step->construct->site;
}

void foreign_take_error(struct globals *globals, const struct step *step)
{
	const char *message = EVENT_AS(error, step->event)->message;

	if (strstr(message, "undefined symbol"))
		globals->load_error = run_intern(step->process->run, message);
}

static bool stopped_the_load(const struct globals *globals,
			     const struct foreign_global *foreign_global)
{
	g_autofree char *words = g_strconcat("undefined symbol: ", foreign_global->symbol, NULL);
	const char *found = globals->load_error ? strstr(globals->load_error, words) : NULL;
	const char *after = found ? found + strlen(words) : NULL;

	return found && !g_ascii_isalnum(*after) && *after != '_';
}

static const char *describe_effect(enum foreign_kind kind)
{
	switch (kind) {
	case FOREIGN_UNDEFINED:
		return "the host's copy";
	case FOREIGN_REFERENCE:
		return "a pointer to it that is never set";
	default:
		return "a copy of its own, which no update reaches";
	}
}

static void add_owner(const struct globals *globals, const struct entry *owner,
		      struct finding *finding)
{
	const struct global_copy *copy = tally_find(&globals->global_copies, &owner, sizeof(owner));

	finding_add_file(finding, sources_file(globals->process, owner), 0,
			 "declares it for the image of %s, which has the device copy",
			 owner->library->name);
	if (copy)
		finding_add_site(finding, copy->site, "this updates that copy");
	finding_set_fix(
		finding,
		"use %s only in kernels of %s, pass it to others with a map clause, or link "
		"both into one binary",
		finding->variable, owner->library->name);
}

static struct finding *foreign_finding(const struct globals *globals,
				       const struct foreign_global *foreign_global,
				       const struct entry *owner, const struct users *users)
{
	const char *name = global_name(globals->process, foreign_global->symbol);
	const struct library *library = foreign_global->global.image->library;
	struct finding *finding = finding_new(
		"global-unreachable", globals->process,
		users->count ? sources_site(globals->process, users->kernels[0]) : NULL, name,
		"kernels of %s %s %s, whose device copy is in %s%s", library->name,
		users->certainty == PERHAPS ? "may use" : "use", name,
		owner ? "the image of " : "no image", owner ? owner->library->name : "");

	if (owner)
		add_owner(globals, owner, finding);
	else
		finding_set_fix(
			finding,
			"define %s in a declare target directive, in a file that is compiled "
			"for the device and linked into %s",
			name, library->name);
	return finding;
}

/* An update of it shows that the program means it to have a device copy. */
static const struct missed_update *find_update(const struct globals *globals,
					       const struct foreign_global *foreign_global)
{
	const char *name = global_name(globals->process, foreign_global->symbol);

	TALLY_FOR_EACH(const struct missed_update, update, &globals->missed_updates)
		if (!update->entry && names_variable(update->variable->name, name))
			return update;
	return NULL;
}

static bool does_harm(const struct globals *globals, const struct foreign_global *foreign_global,
		      const struct entry *owner)
{
	/* Two copies that are never updated hold the same, like an inline constant's. */
	if (foreign_global->kind == FOREIGN_DUPLICATE)
		return tally_find(&globals->global_copies, &owner, sizeof(owner));
	/* With no owner, an undefined one may be the C library's, such as stderr. */
	return owner || foreign_global->kind == FOREIGN_REFERENCE ||
	       find_update(globals, foreign_global);
}

static void soften(struct finding *finding)
{
	g_autofree char *message = finding->message;

	finding->severity = SEVERITY_WARNING;
	finding->message = g_strconcat(
		message, ": offtrace has bound it, but LLVM's runtime would give a wrong result",
		NULL);
}

static void report_foreign_global(const struct globals *globals,
				  const struct foreign_global *foreign_global,
				  struct report *report)
{
	const struct library *library = foreign_global->global.image->library;
	const struct entry *owner = foreign_global->owner ? foreign_global->owner
							  : find_owner(globals->process, library,
								       foreign_global->symbol);
	const bool is_fatal = stopped_the_load(globals, foreign_global);
	struct users users =
		uses_find_users(&globals->uses, globals->process, foreign_global->global);

	if (is_fatal && users.certainty != CERTAINLY)
		users = (struct users){.certainty = CERTAINLY};
	else if (!is_fatal && (!users.count || !does_harm(globals, foreign_global, owner)))
		return;

	struct finding *finding = foreign_finding(globals, foreign_global, owner, &users);

	const bool is_bound =
		owner && uses_is_linked(&globals->uses, foreign_global->global.image, owner);

	if (is_bound)
		soften(finding);
	for (size_t i = 0; i < users.count; i++)
		sources_add_kernel(globals->process, finding, users.kernels[i], "kernel %s %s %s",
				   users.kernels[i]->name, is_bound ? "would get" : "gets",
				   is_fatal ? "none" : describe_effect(foreign_global->kind));
	if (is_fatal)
		finding_add_file(finding, library->path, 0, "its image could not be loaded");
	if (users.certainty == PERHAPS)
		finding->severity = SEVERITY_NOTE;

	const struct missed_update *update = find_update(globals, foreign_global);

	if (update)
		missed_update_add_to_finding(update, finding, report);
	report_add_finding(report, finding);
}

void foreign_report(struct globals *globals, struct report *report)
{
	TALLY_FOR_EACH(const struct foreign_global, foreign_global, &globals->foreign_globals)
		report_foreign_global(globals, foreign_global, report);
	tally_clear(&globals->foreign_globals);
	tally_clear(&globals->global_copies);
}
