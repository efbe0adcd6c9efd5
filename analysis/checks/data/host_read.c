/* stale-host-data */
#include "analysis/checks/data/forms.h"

void host_read_on_caller(void *self, const struct step *step)
{
	callers_add(self, step, EVENT_AS(host_read_caller, step->event)->site);
}

void host_read_on_exit(void *self, const struct step *step)
{
	const struct event_map_exit *item = EVENT_AS(map_exit, step->event);

	if (step->mapping && step->construct->kind == CONSTRUCT_exit_data &&
	    (item->type & (MAP_TO | MAP_FROM)) == MAP_TO)
		cause_get(self, FORM_INPUT_ONLY, subject_of_mapping(step->mapping),
			  process_site(step->process, 0), 0);
}

/* The event describes its mapping, which may be gone. */
static struct subject subject_of_read(const struct step *step)
{
	const struct event_stale_host_read *event = EVENT_AS(stale_host_read, step->event);

	if (step->mapping) {
		struct subject subject = subject_of_mapping(step->mapping);

		subject.alias = process_site(step->process, event->alias);
		return subject;
	}
	return (struct subject){
		.variable = step->variable,
		.alias = process_site(step->process, event->alias),
		.made_at = process_site(step->process, event->mapped_at),
		.global = event->global ? process_entry(step->process, event->global) : NULL,
		.is_mapping = true,
		.size = event->mapped_size,
	};
}

/* All the lines that miss one update are one cause. An allocator's arrays differ in size. */
void host_read_on_read(void *self, const struct step *step)
{
	const struct event_stale_host_read *event = EVENT_AS(stale_host_read, step->event);
	const struct callers callers = callers_take(self, step);
	const struct site *site = site_of_call(process_site(step->process, event->site), &callers);
	struct span span = span_at(event->offset, 1);
	const struct subject subject = subject_narrow(self, step, subject_of_read(step), &span);
	struct cause *cause = cause_get(self, FORM_HOST_READ, subject,
					process_site(step->process, 0), event->mapped_size);
	/* After `target data map(to:)` the program may well mean its own values. */
	const bool is_after_region = (!step->mapping || step->mapping->fate != FATE_LIVE) &&
				     cause_sibling(cause, FORM_INPUT_ONLY);
	const enum proof proof = event->unsure || is_after_region ? PROOF_POSSIBLE : PROOF_CERTAIN;

	if (proof > cause->proof) {
		cause->used_at = site;
		cause->stale.is_after_region = is_after_region;
	}
	cause->stale.device = event->device;
	lines_add(&cause->stale.kernels, process_site(step->process, event->kernel_site));
	lines_add(&cause->stale.reads, site);
	cause_add(cause, proof, span);
	if (step->mapping)
		usage_of(self, step->mapping)->host_read = cause;
}

void host_read_on_caught_up(void *self, const struct step *step)
{
	struct cause *cause = step->mapping ? usage_of(self, step->mapping)->host_read : NULL;

	if (cause)
		cause->stale.is_repeated_by_host = true;
}

static const char *doubt_words(const struct cause *cause)
{
	if (cause->proof == PROOF_CERTAIN)
		return "";
	return cause->stale.is_after_region ? ", after a region that mapped it only `to`"
					    : ", unless a new thread overwrote it first";
}

struct finding *host_read_describe(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	const struct cause *skipped = cause_sibling(cause, FORM_SKIPPED_FROM);

	/* A `from` that copied nothing is the first cause, and its finding names the read. */
	if (cause->stale.is_repeated_by_host || (skipped && skipped->proof == PROOF_CERTAIN))
		return NULL;

	struct finding *finding = cause_fill_finding(
		cause, finding_new("stale-host-data", cause->used_at->process, cause->used_at, name,
				   "the host read %s, which a kernel had changed on device %d%s",
				   SUBJECT_TEXT(&cause->subject), cause->stale.device,
				   doubt_words(cause)));

	/* Only single bytes were watched, so their span says nothing of how much is stale. */
	finding->bytes = 0;
	lines_add_to_finding(&cause->stale.kernels, NULL, finding, "the kernel changed it");
	finding_add_site(finding, cause->used_at, "the host read the old values");
	lines_add_to_finding(&cause->stale.reads, cause->used_at, finding, "and again here");
	if (cause->stale.is_after_region)
		finding_set_fix(finding, "map(tofrom: %s), unless the host means its own values",
				name);
	else
		finding_set_fix(finding, "target update from(%s) between the two", name);
	finding_share_line(finding, PLACE_OF(cause->stale.kernels.sites[0]));
	finding_share_line(finding, PLACE_OF(cause->used_at));
	finding_set_shared_message(finding,
				   "the host read " THE_VARIABLES
				   ", which a kernel had changed on device %d%s",
				   cause->stale.device, doubt_words(cause));
	return finding;
}
