/* stale-device-data */
#include "analysis/checks/data/forms.h"

/* Where the host and the device share the work on an array, a page or two hold both their parts. */
#define BORDER_PAGES 2

/* An array that a kernel is given and leaves alone is its input. A struct has members for the host.
 */
#define INPUT_PERCENT 90
#define SMALLEST_INPUT 256

void stale_on_host_change(void *self, const struct step *step)
{
	if (step->mapping)
		usage_of(self, step->mapping)->skipped_to =
			(struct clause){step->construct->site, step->variable,
					EVENT_AS(host_change, step->event)->type};
}

/* An implicit map is no sign that the program meant to send anything. */
static enum proof stale_proof(const struct event_stale_launch *event, const struct clause *clause)
{
	bool is_implicit = clause->type & MAP_IMPLICIT;

	if (event->use == STALE_unread || event->use == STALE_overwritten)
		return PROOF_HARMLESS;
	if (event->inexact_pages && event->inexact_pages <= BORDER_PAGES)
		return PROOF_POSSIBLE;
	if (event->use == STALE_read)
		return PROOF_CERTAIN;
	if (event->use == STALE_undecided)
		return event->without_clause ? PROOF_NONE : PROOF_POSSIBLE;
	if (!is_implicit && !event->without_clause)
		return PROOF_CERTAIN;
	return event->untouched_percent >= INPUT_PERCENT && event->size >= SMALLEST_INPUT
		       ? PROOF_CERTAIN
		       : PROOF_POSSIBLE;
}

void stale_on_launch(void *self, const struct step *step)
{
	const struct event_stale_launch *event = EVENT_AS(stale_launch, step->event);
	const struct usage *usage = step->mapping ? usage_of(self, step->mapping) : NULL;

	if (!usage || (!usage->skipped_to.site && !event->without_clause))
		return;

	enum proof proof = stale_proof(event, &usage->skipped_to);
	struct span span = span_at(event->offset, event->size);
	struct subject subject =
		subject_narrow(self, step, subject_of_mapping(step->mapping), &span);
	/* With no clause, all the kernels that miss one update are one cause. */
	struct cause *cause =
		event->without_clause
			? cause_get(self, FORM_NOT_SENT, subject, process_site(step->process, 0),
				    step->mapping->size)
			: cause_get(self, FORM_STALE, subject, usage->skipped_to.site, 0);

	if (proof > cause->proof) {
		cause->clause = usage->skipped_to;
		cause->exchanged_at = usage->exchanged_at;
		cause->used_at = step->construct->site;
		cause->stale.was_seen_read = event->use == STALE_read;
		cause->stale.kernels = (struct lines){0};
	}
	if (proof == PROOF_NONE || (proof < cause->proof && event->without_clause))
		return;
	if (event->use == STALE_read)
		cause_expect_statement(self, step, cause, event->mapping);
	lines_add(&cause->stale.kernels, step->construct->site);
	cause_add(cause, proof, span);
}

static const char *stale_use_words(const struct cause *cause)
{
	if (cause->proof != PROOF_CERTAIN)
		return "may have used";
	return cause->stale.was_seen_read ? "read" : "ran on";
}

struct finding *stale_describe(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	struct finding *finding = FINDING_ABOUT(
		cause, "stale-device-data",
		"%s copied nothing, and a kernel %s data that the host had changed (%s)",
		CLAUSE_TEXT(&cause->clause), stale_use_words(cause), SPAN_TEXT(cause));

	if (cause->exchanged_at && cause->exchanged_at != cause->subject.made_at)
		finding_add_site(finding, cause->exchanged_at, "last copied here");
	finding_add_site(finding, cause->key.site, "%s; the host had changed %s",
			 cause->subject.global ? "a declare target variable is always present"
					       : "already present",
			 SPAN_TEXT(cause));
	finding_set_shared_role(finding, "already present; the host had changed it");
	cause_add_access(cause, finding, cause->used_at, "the kernel %s the old data",
			 stale_use_words(cause));
	finding_set_fix(finding,
			"target update to(%s) after the host's change, or map(always, to: %s)",
			name, name);
	finding_share_line(finding, PLACE_OF(cause->key.site));
	finding_set_shared_message(
		finding,
		"the map of " THE_VARIABLES
		" copied nothing, and a kernel %s data that the host had changed",
		stale_use_words(cause));
	return finding;
}

struct finding *stale_describe_not_sent(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	struct finding *finding = cause_fill_finding(
		cause,
		finding_new("stale-device-data", cause->used_at->process, cause->used_at, name,
			    "a kernel %s %s, which the host had changed and not sent (%s)",
			    stale_use_words(cause), SUBJECT_TEXT(&cause->subject),
			    SPAN_TEXT(cause)));

	if (cause->exchanged_at && cause->exchanged_at != cause->subject.made_at)
		finding_add_site(finding, cause->exchanged_at, "last copied here");
	cause_add_access(cause, finding, cause->used_at, "the kernel %s the old values",
			 stale_use_words(cause));
	lines_add_to_finding(&cause->stale.kernels, cause->used_at, finding, "and so did this one");
	finding_set_fix(finding, "target update to(%s) between the host's change and the kernel",
			name);
	finding_share_line(finding, PLACE_OF(cause->used_at));
	finding_set_shared_message(
		finding, "a kernel %s " THE_VARIABLES ", which the host had changed and not sent",
		stale_use_words(cause));
	return finding;
}
