/* section-overrun */
#include "analysis/checks/data/forms.h"

void overrun_on_device(void *self, const struct step *step)
{
	const struct event_device_overrun *event = EVENT_AS(device_overrun, step->event);
	struct span edge = span_at(event->before ? 0 : event->block_size - 1, 1);
	struct subject subject = subject_narrow(self, step, SUBJECT_OF_BLOCK(step, event), &edge);
	struct cause *cause =
		cause_get(self, event->before ? FORM_OVERRUN_BEFORE : FORM_OVERRUN_AFTER, subject,
			  process_site(step->process, event->site), 0);

	cause->overrun.distance = MAX(cause->overrun.distance, event->distance);
	cause->overrun.is_written |= event->written;
	if (!event->refinement || !cause->count)
		cause_add(cause, PROOF_CERTAIN, span_at(0, event->distance));
	cause_expect_statement(self, step, cause, event->mapping ?: event->block);
}

struct finding *overrun_describe_device(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	const char *verb = cause->overrun.is_written ? "wrote" : "read";
	bool is_before = cause->key.form == FORM_OVERRUN_BEFORE;
	struct finding *finding =
		FINDING_ABOUT(cause, "section-overrun", "a kernel %s at least %s %s %s", verb,
			      COUNT_TEXT(cause->overrun.distance, "byte"),
			      is_before ? "before the start of" : "past the end of", name);

	cause_add_access(cause, finding, cause->key.site, "the kernel %s outside its %s", verb,
			 COUNT_TEXT(cause->subject.size, "byte"));
	finding_set_fix(finding, "%s all that the kernel uses, or correct its indices",
			cause->subject.is_mapping ? "map" : "allocate");
	cause_share_origin(cause, finding);
	finding_set_shared_message(finding, "kernels went %s " THE_VARIABLES,
				   is_before ? "before the start of" : "past the end of");
	return finding;
}

void overrun_on_heap(void *self, const struct step *step)
{
	const struct event_heap_overrun *event = EVENT_AS(heap_overrun, step->event);
	const struct mapping *mapping = step->mapping;
	const struct subject refused = {step->variable, .made_at = step->construct->site,
					.is_mapping = true, .size = event->size};

	if (!mapping && !event->size)
		return;

	const struct subject subject = mapping ? subject_of_mapping(mapping) : refused;
	struct cause *cause = cause_get(self, FORM_HEAP_OVERRUN, subject, subject.made_at, 0);

	cause->heap.offset = (int64_t)((mapping ? mapping->host : event->host) - event->heap_block);
	cause->heap.size = event->heap_size;
	if (!mapping)
		cause->heap.former_id = step->construct->kind == CONSTRUCT_update ||
							step->construct->kind == CONSTRUCT_exit_data
						? "update-unmapped"
						: "mapping-overlap";
	cause_add(cause, PROOF_CERTAIN, span_at(0, subject.size));
}

/* Such a section runs into its neighbours' mappings, or into memory that is not there. */
static void link_effects(const struct cause *cause, struct finding *finding)
{
	const struct place *place = PLACE_OF(cause->key.site);

	finding_link(finding, RELATION_EFFECT, "mapping-overlap", NULL, place);
	finding_link(finding, RELATION_EFFECT, "crash", finding->variable, place);
	finding_link(finding, RELATION_EFFECT, "update-unmapped", finding->variable, place);
	finding_link(finding, RELATION_EFFECT, "not-present", finding->variable, place);
	finding->former_id = cause->heap.former_id;
}

struct finding *overrun_describe_heap(const struct cause *cause)
{
	uint64_t offset = (uint64_t)cause->heap.offset;
	bool is_before = cause->heap.offset < 0;
	uint64_t excess = is_before ? -offset : offset + cause->subject.size - cause->heap.size;
	struct finding *finding = FINDING_ABOUT(
		cause, "section-overrun", "the section %s %s %s %s its heap block of %s",
		subject_name(&cause->subject), is_before ? "starts" : "ends",
		COUNT_TEXT(excess, "byte"), is_before ? "before" : "past",
		COUNT_TEXT(cause->heap.size, "byte"));

	finding_set_fix(finding, "a section is [first:length], counted in elements: correct it, or "
				 "allocate more");
	link_effects(cause, finding);
	return finding;
}
