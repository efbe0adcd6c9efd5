/* copy-back-skipped and result-discarded */
#include "analysis/checks/data/forms.h"

static bool spans_overlap(struct span a, struct span b)
{
	return a.begin < b.end && b.begin < a.end;
}

void unfetched_on_exit(void *self, const struct step *step)
{
	const struct event_map_exit *item = EVENT_AS(map_exit, step->event);

	if (!step->mapping || item->copy != COPY_still_referenced || item->type & MAP_IMPLICIT)
		return;

	struct usage *usage = usage_of(self, step->mapping);
	struct span span = span_at(item->host - step->mapping->host, item->size);

	if (!spans_overlap(span, usage->skipped_from[0].span))
		usage->skipped_from[1] = usage->skipped_from[0];
	usage->skipped_from[0] =
		(struct skipped_from){{step->construct->site, step->variable, item->type}, span};
	usage->is_used_since_skip = false;
	usage->is_passed_on = item->type & MAP_TO && !usage->exchanged_at &&
			      step->mapping->kind == MAPPING_clause && usage->kernels.sites[1];
	lines_add(&usage->skips, step->construct->site);
}

static const struct clause *usage_skipped_from(const struct usage *usage, struct span span)
{
	bool is_earlier = !spans_overlap(span, usage->skipped_from[0].span) &&
			  spans_overlap(span, usage->skipped_from[1].span);

	return &usage->skipped_from[is_earlier].clause;
}

/* A routine's result that only the next kernel needs was kept on the device on purpose. */
static bool usage_is_like_scratch(const struct usage *usage)
{
	return usage->is_used_since_skip || usage->is_passed_on;
}

void unfetched_on_change(void *self, const struct step *step)
{
	const struct event_unfetched_change *event = EVENT_AS(unfetched_change, step->event);

	if (!step->mapping)
		return;

	const struct usage *usage = usage_of(self, step->mapping);
	struct span span = span_at(event->offset, event->size);
	const struct clause *clause = usage_skipped_from(usage, span);
	bool is_skipped = event->requested && clause->site;
	struct subject subject =
		subject_narrow(self, step, subject_of_mapping(step->mapping), &span);
	struct cause *cause =
		cause_get(self, is_skipped ? FORM_SKIPPED_FROM : FORM_DISCARDED, subject,
			  is_skipped ? clause->site : step->construct->site, 0);

	cause->clause = *clause;
	cause->holders = usage->holders;
	cause->unfetched = is_skipped ? usage->skips : usage->kernels;
	cause->used_at = usage->used_at;
	cause->ended_at = step->mapping->fate == FATE_DELETED ? step->construct->site : NULL;
	cause_add(cause, usage_is_like_scratch(usage) ? PROOF_POSSIBLE : PROOF_CERTAIN, span);
}

static void add_holders(struct finding *finding, const struct cause *cause)
{
	lines_add_to_finding(&cause->holders, cause->subject.made_at, finding,
			     "entered again here");
	lines_add_to_finding(&cause->unfetched, cause->key.site, finding,
			     "copied nothing back either");
	finding_add_site(finding, cause->key.site, "%s, so nothing was copied back",
			 cause->subject.global ? "a declare target variable is always present"
					       : "still referenced");
}

struct finding *unfetched_describe_skipped(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	const struct cause *read = cause_sibling(cause, FORM_HOST_READ);
	bool is_certain = cause->proof == PROOF_CERTAIN;
	struct finding *finding =
		FINDING_ABOUT(cause, "copy-back-skipped", "%s copied nothing back, and %s (%s)",
			      CLAUSE_TEXT(&cause->clause),
			      is_certain ? "the device's changes never reached the host"
					 : "the host may lack changes that only a later kernel saw",
			      SPAN_TEXT(cause));

	add_holders(finding, cause);
	if (!is_certain && cause->used_at && cause->used_at != cause->key.site)
		finding_add_site(finding, cause->used_at, "a later kernel used the device's copy");
	if (read && read->proof == PROOF_CERTAIN)
		finding_add_site(finding, read->used_at, "the host read the old values");
	if (cause->ended_at) {
		finding_add_site(finding, cause->ended_at, "freed without a copy of %s",
				 SPAN_TEXT(cause));
		finding_set_shared_role(finding, "freed without a copy");
	}
	finding_share_line(finding, PLACE_OF(cause->key.site));
	finding_set_fix(
		finding,
		"target update from(%s) before the host uses it, or map(always, from: %s)%s", name,
		name, cause->ended_at ? ", or map(from) on the last exit" : "");
	return finding;
}

struct finding *unfetched_describe_discarded(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	struct finding *finding = FINDING_ABOUT(
		cause, "result-discarded",
		"the device's changes to %s (%s) were freed without a copy to the host", name,
		SPAN_TEXT(cause));

	lines_add_to_finding(&cause->unfetched, cause->used_at, finding, "a kernel used it");
	if (cause->used_at)
		finding_add_site(finding, cause->used_at, "the last kernel that used it");
	finding_add_site(finding, cause->key.site, "freed without a copy");
	finding_set_fix(finding,
			"map(from: %s) if the host needs them; nothing if it is scratch space",
			name);
	finding_share_line(finding, PLACE_OF(cause->key.site));
	finding_set_shared_message(finding, "the device's changes to " THE_VARIABLES
					    " were freed without a copy to the host");
	return finding;
}
