/* global-missing: the host's table names a global or a kernel that the image lacks. */
#include "analysis/checks/globals/state.h"
#include "analysis/util/words.h"

#define NAMED_KERNEL_LIMIT 4

struct missing {
	const struct entry *entry;
	const struct image *image;
	const char *reason;
	const struct unit *unit; /* Set at the end. */
	bool is_reported;
};

void missing_add(struct globals *globals, const struct step *step)
{
	const struct event_global_missing *event = EVENT_AS(global_missing, step->event);
	const struct entry *entry = process_entry(step->process, event->entry);
	struct missing *missing = tally_get(&globals->missing, (const void *)&entry, sizeof(void *),
					    sizeof(*missing));

	missing->image = process_image(step->process, event->image);
	missing->reason = run_intern(step->process->run, event->reason ? event->reason : "");
}

static bool is_variable(const struct entry *entry)
{
	return entry->kind == ENTRY_global || entry->kind == ENTRY_link;
}

static const struct entry *find_missing_global(const struct globals *globals,
					       const struct item *item)
{
	TALLY_FOR_EACH(const struct missing, missing, &globals->missing) {
		const struct entry *entry = missing->entry;

		if (is_variable(entry) &&
		    ranges_overlap(entry->host, entry->size, item->host, item->size))
			return entry;
	}
	return NULL;
}

void missing_check_item(struct globals *globals, const struct step *step)
{
	const struct construct *construct = step->construct;
	const struct item *item = &construct->items[construct->item_count - 1];

	if (item->event != EVENT_map_miss || construct->kind != CONSTRUCT_update)
		return;

	const struct missed_update update = {find_missing_global(globals, item), construct->site,
					     item->variable};

	TALLY_GET(&globals->missed_updates, struct missed_update, &update);
}

void missed_update_demote(struct report *report, const struct site *site,
			  const struct site *variable, const struct finding *cause)
{
	for (unsigned i = 0; cause->severity == SEVERITY_ERROR && i < report->findings->len; i++) {
		struct finding *update = report->findings->pdata[i];

		if (!finding_is(update, "update-unmapped") ||
		    g_strcmp0(update->place, site->place) != 0 ||
		    !g_str_equal(update->variable, variable_name(variable)))
			continue;
		update->severity = SEVERITY_NOTE;
		update->is_minor = true;
		finding_set_fix(update, "%s", cause->fix);
	}
}

void missed_update_add_to_finding(const struct missed_update *update, struct finding *finding,
				  struct report *report)
{
	finding_add_site(finding, update->site, "this update copies nothing");
	missed_update_demote(report, update->site, update->variable, finding);
}

static void add_updates(const struct globals *globals, const struct entry *entry,
			struct finding *finding, struct report *report)
{
	TALLY_FOR_EACH(const struct missed_update, update, &globals->missed_updates)
		if (update->entry == entry)
			missed_update_add_to_finding(update, finding, report);
}

/* The line that declares it, if a clause has told it. */
static const struct site *find_declaration(const struct globals *globals, const struct entry *entry)
{
	TALLY_FOR_EACH(const struct missed_update, update, &globals->missed_updates)
		if (update->entry == entry && update->variable->line &&
		    names_variable(update->variable->name, entry->name))
			return update->variable;
	return NULL;
}

static bool is_same_unit(const struct missing *a, const struct missing *b)
{
	return a->unit == b->unit && a->entry->library == b->entry->library;
}

/* Whether the image has nothing at all of the unit, or the binary does not tell the units. */
static bool lacks_whole_unit(const struct globals *globals, const struct missing *missing)
{
	const struct unit *unit = missing->unit;
	uint64_t count = 0;

	if (!unit || !unit->is_exact)
		return true;
	TALLY_FOR_EACH(const struct missing, other, &globals->missing)
		count += is_same_unit(missing, other);
	/* A requires record is in no image. */
	return count + (unit->flags > REQUIRES_NONE) >= unit->entry_count;
}

/* The unit's kernels are missing for the same cause, so they get no finding of their own. */
static void add_kernels(const struct globals *globals, const struct missing *missing,
			struct finding *finding)
{
	unsigned count = 0;

	TALLY_FOR_EACH(struct missing, other, &globals->missing) {
		const struct entry *kernel = other->entry;

		if (is_variable(kernel) || !is_same_unit(missing, other))
			continue;
		other->is_reported = true;
		if (count++ < NAMED_KERNEL_LIMIT || sources_site(globals->process, kernel))
			sources_add_kernel(globals->process, finding, kernel,
					   "the image lacks %s %s",
					   ENUM_LABEL(entry_kind, kernel->kind), kernel->symbol);
	}
}

static void set_fix(const struct globals *globals, const struct missing *missing,
		    struct finding *finding)
{
	const char *file = sources_file(globals->process, missing->entry);

	if (lacks_whole_unit(globals, missing))
		finding_set_fix(
			finding,
			"the device code of %s was probably not linked. If it is in an archive, link the object file itself, as clang 14 needs; and check that it is compiled for %s",
			file, missing->image->architecture);
	else
		finding_set_fix(
			finding,
			"the host and the device saw different code in %s: look for an #if around it, static or hidden visibility, or a version script that hides it",
			file);
}

static void report_missing(const struct globals *globals, const struct missing *missing,
			   struct report *report)
{
	const struct entry *entry = missing->entry;
	const char *name =
		is_variable(entry) ? global_name(globals->process, entry->symbol) : entry->symbol;
	const char *file = sources_file(globals->process, entry);
	const struct site *declaration = find_declaration(globals, entry);
	struct finding *finding = finding_new(
		"global-missing", globals->process, sources_site(globals->process, entry), name,
		"the %s image of %s lacks %s, which %s declares for the device",
		missing->image->architecture, entry->library->name, name, file);

	if (is_variable(entry))
		finding_add_file(finding, declaration ? declaration->file : file,
				 declaration ? declaration->line : 0, "declares %s (%s), but %s",
				 name, BYTES_TEXT(entry->size), missing->reason);
	add_kernels(globals, missing, finding);
	set_fix(globals, missing, finding);
	add_updates(globals, entry, finding, report);
	report_add_finding(report, finding);
}

void missing_report(struct globals *globals, struct report *report)
{
	TALLY_FOR_EACH(struct missing, missing, &globals->missing)
		missing->unit = sources_unit(globals->process, missing->entry);
	TALLY_FOR_EACH(const struct missing, missing, &globals->missing)

		if (is_variable(missing->entry))
			report_missing(globals, missing, report);
	TALLY_FOR_EACH(const struct missing, missing, &globals->missing)

		if (!is_variable(missing->entry) && !missing->is_reported)
			report_missing(globals, missing, report);
	tally_clear(&globals->missing);
}
