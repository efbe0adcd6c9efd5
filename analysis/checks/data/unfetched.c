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

	struct history *history = history_of(self, step->mapping);
	struct span span = span_at(item->host - step->mapping->host, item->size);

	if (!spans_overlap(span, history->skipped_from[0].span))
		history->skipped_from[1] = history->skipped_from[0];
	history->skipped_from[0] =
		(struct skipped_from){{step->construct->site, step->variable, item->type}, span};
	history->is_used_since_skip = false;
	history->is_passed_on = item->type & MAP_TO && !history->exchanged_at &&
				step->mapping->kind == MAPPING_clause && history->kernels.sites[1];
	lines_add(&history->skips, step->construct->site);
}

static const struct clause *history_skipped_from(const struct history *history, struct span span)
{
	bool is_earlier = !spans_overlap(span, history->skipped_from[0].span) &&
			  spans_overlap(span, history->skipped_from[1].span);

	return &history->skipped_from[is_earlier].clause;
}

/* A routine's result that only the next kernel needs was kept on the device on purpose. */
static bool history_is_like_scratch(const struct history *history)
{
	return history->is_used_since_skip || history->is_passed_on;
}

void unfetched_on_change(void *self, const struct step *step)
{
	const struct event_unfetched_change *facts = EVENT_AS(unfetched_change, step->event);

	if (!step->mapping)
		return;

	const struct history *history = history_of(self, step->mapping);
	struct span span = span_at(facts->offset, facts->size);
	const struct clause *clause = history_skipped_from(history, span);
	bool is_skipped = facts->requested && clause->site;
	struct subject subject =
		subject_narrow(self, step, subject_of_mapping(step->mapping), &span);
	struct cause *cause =
		cause_get(self, is_skipped ? FORM_SKIPPED_FROM : FORM_DISCARDED, subject,
			  is_skipped ? clause->site : step->construct->site, 0);

	cause->clause = *clause;
	cause->holders = history->holders;
	cause->unfetched = is_skipped ? history->skips : history->kernels;
	cause->used_at = history->used_at;
	cause->ended_at = step->mapping->fate == FATE_DELETED ? step->construct->site : NULL;
	cause_add(cause, history_is_like_scratch(history) ? PROOF_POSSIBLE : PROOF_CERTAIN, span);
}

static void tell_holders(struct finding *finding, const struct cause *cause)
{
	lines_tell(&cause->holders, cause->subject.made_at, finding, "entered again here");
	lines_tell(&cause->unfetched, cause->key.site, finding, "copied nothing back either");
	finding_add_site(finding, cause->key.site, "%s, so nothing was copied back",
			 cause->subject.global ? "a declare target variable is always present"
					       : "still referenced");
}

struct finding *unfetched_tell_skipped(const struct cause *cause, const struct tally *causes)
{
	const char *name = subject_name(&cause->subject);
	bool is_certain = cause->proof == PROOF_CERTAIN;
	struct finding *finding =
		FINDING_ABOUT(cause, FINDING_COPY_BACK_SKIPPED,
			      "%s copied nothing back, and %s (%s)", CLAUSE_TEXT(&cause->clause),
			      is_certain ? "the device's changes never reached the host"
					 : "the host may lack changes that only a later kernel saw",
			      SPAN_TEXT(cause));

	(void)causes;
	tell_holders(finding, cause);
	if (!is_certain && cause->used_at && cause->used_at != cause->key.site)
		finding_add_site(finding, cause->used_at, "a later kernel used the device's copy");
	if (cause->ended_at)
		finding_add_site(finding, cause->ended_at, "freed without a copy of %s",
				 SPAN_TEXT(cause));
	finding_set_fix(
		finding,
		"target update from(%s) before the host uses it, or map(always, from: %s)%s", name,
		name, cause->ended_at ? ", or map(from) on the last exit" : "");
	return finding;
}

struct finding *unfetched_tell_discarded(const struct cause *cause, const struct tally *causes)
{
	const char *name = subject_name(&cause->subject);
	struct finding *finding = FINDING_ABOUT(
		cause, FINDING_RESULT_DISCARDED,
		"the device's changes to %s (%s) were freed unfetched", name, SPAN_TEXT(cause));

	(void)causes;
	lines_tell(&cause->unfetched, cause->used_at, finding, "a kernel used it");
	if (cause->used_at)
		finding_add_site(finding, cause->used_at, "the last kernel that used it");
	finding_add_site(finding, cause->key.site, "freed without a copy");
	finding_set_fix(finding,
			"map(from: %s) if the host needs them; nothing if it is scratch space",
			name);
	return finding;
}
