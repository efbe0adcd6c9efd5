/* freed-while-mapped */
#include "analysis/checks/data/forms.h"

void freed_on_caller(void *self, const struct step *step)
{
	callers_add(self, step, EVENT_AS(host_release_caller, step->event)->site);
}

void freed_on_release(void *self, const struct step *step)
{
	const struct event_host_release *event = EVENT_AS(host_release, step->event);
	const struct callers callers = callers_take(self, step);

	if (!step->mapping)
		return;

	struct usage *usage = usage_of(self, step->mapping);
	struct cause *cause =
		cause_get(self, FORM_FREED, subject_of_mapping(step->mapping),
			  site_of_call(process_site(step->process, event->site), &callers), 0);

	cause->release.call = event->call;
	cause->release.is_in_task =
		usage->is_made_by_task || (step->construct->is_open && step->construct->nowait);
	cause->holders = usage->holders;
	cause_add(cause, PROOF_CERTAIN, span_at(0, step->mapping->size));
	usage->freed = cause;
}

void freed_on_create(void *self, const struct step *step)
{
	if (step->mapping && step->construct->kind == CONSTRUCT_target && step->construct->nowait)
		usage_of(self, step->mapping)->is_made_by_task = true;
}

void freed_on_enter(void *self, const struct step *step)
{
	struct cause *cause = step->mapping ? usage_of(self, step->mapping)->freed : NULL;
	const struct event_map_enter *item = EVENT_AS(map_enter, step->event);

	if (!cause || cause->clause.site)
		return;
	cause->clause = (struct clause){step->construct->site, step->variable, item->type};
	if (item->copy == COPY_already_present)
		cause->used_at = step->construct->site;
}

void freed_on_error(void *self, const struct step *step)
{
	struct cause *cause = step->mapping ? usage_of(self, step->mapping)->freed : NULL;

	if (cause && EVENT_AS(error, step->event)->kind == ERROR_overlap)
		cause->release.overlapped_at = step->construct->site;
}

/* One exit data is missing for all that a directive mapped, and so it leaks too. */
static void set_sharing(const struct cause *cause, struct finding *finding, const char *verb)
{
	const struct place *made_at = PLACE_OF(cause->subject.made_at);

	finding_share_line(finding, made_at);
	finding_set_shared_message(finding, "the host %s " THE_VARIABLES " %s", verb,
				   cause->release.is_in_task ? "while a nowait region was pending"
							     : "without an exit data");
	finding_link(finding, RELATION_EFFECT, "mapping-leak", finding->variable, made_at);
	if (cause->release.overlapped_at)
		finding_link(finding, RELATION_EFFECT, "mapping-overlap", NULL,
			     PLACE_OF(cause->release.overlapped_at));
	if (cause->used_at)
		finding_link(finding, RELATION_EFFECT, "stale-device-data", NULL, made_at);
}

struct finding *freed_describe(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	const char *call = ENUM_LABEL(release_call, cause->release.call);
	const char *verb = cause->release.call == RELEASE_realloc ? "reallocated" : "freed";
	const struct site *site = cause->key.site;
	struct finding *finding = cause_fill_finding(
		cause,
		finding_new("freed-while-mapped", site->process, site, name, "%s was %s while %s",
			    name, verb,
			    cause->release.is_in_task ? "a nowait region that maps it was pending"
						      : "it was mapped"));

	lines_add_to_finding(&cause->holders, cause->subject.made_at, finding,
			     "entered again here");
	finding_add_site(finding, site, "%s %s", verb,
			 cause->release.is_in_task ? "before the region had ended"
						   : "while mapped");
	if (cause->clause.site)
		finding_add_site(
			finding, cause->clause.site, "%s found the old mapping at that address%s",
			CLAUSE_TEXT(&cause->clause), cause->used_at ? ", and copied nothing" : "");
	if (cause->release.is_in_task)
		finding_set_fix(finding, "wait for the nowait region before the %s, with taskwait",
				call);
	else
		finding_set_fix(finding, "exit data map(delete: %s) before the %s", name, call);
	set_sharing(cause, finding, verb);
	return finding;
}
