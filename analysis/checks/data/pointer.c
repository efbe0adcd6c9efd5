/* unmapped-pointer */
#include <string.h>

#include "analysis/checks/data/forms.h"

/* A section that merely happens to be empty, `p[0:n]` where n is 0, gives the kernel no data. */
static bool item_is_pointer(const struct event_host_pointer *event, const struct site *variable)
{
	return event->type & MAP_IMPLICIT || g_str_has_suffix(variable->name, ":0]");
}

/* Before clang 22, `firstprivate(p)` makes an item too. */
static bool item_is_firstprivate(const struct event_host_pointer *event,
				 const struct site *variable)
{
	return event->route == ROUTE_item && !(event->type & MAP_IMPLICIT) && *variable->name &&
	       !strchr(variable->name, '[');
}

static enum proof pointer_proof(const struct event_host_pointer *event, const struct site *variable)
{
	/* The compiler's own variables have names such as ".task_red.". */
	if (event->region == REGION_none || event->region == REGION_code ||
	    variable->name[0] == '.')
		return PROOF_NONE;
	/* The compiler maps a member by itself only where the kernel's code names it. */
	if (event->route != ROUTE_item)
		return event->type & MAP_IMPLICIT && !event->pointee && !event->follows
			       ? PROOF_CERTAIN
			       : PROOF_POSSIBLE;
	if (!item_is_pointer(event, variable))
		return item_is_firstprivate(event, variable) ? PROOF_POSSIBLE : PROOF_NONE;
	return event->follows ? PROOF_POSSIBLE : PROOF_CERTAIN;
}

void pointer_on_host_pointer(void *self, const struct step *step)
{
	const struct event_host_pointer *event = EVENT_AS(host_pointer, step->event);
	enum proof proof = pointer_proof(event, step->variable);
	const struct site *site = step->construct->site;
	struct subject subject = {.variable = step->variable, .made_at = site, .is_mapping = true};
	enum form form = event->route == ROUTE_item ? FORM_POINTER_ITEM : FORM_POINTER_ARGUMENT;

	if (proof == PROOF_NONE)
		return;
	if (item_is_firstprivate(event, step->variable))
		form = FORM_POINTER_ARGUMENT;
	if (event->route == ROUTE_member)
		form = proof == PROOF_CERTAIN ? FORM_POINTER_ITEM : FORM_POINTER_MEMBER;
	if (step->mapping && !event->type)
		subject = subject_of_mapping(step->mapping);

	struct cause *cause = cause_get(self, form, subject, site, 0);

	cause->pointer.region = event->region;
	cause->pointer.is_mapped = event->pointee != 0;
	cause_add(cause, proof, span_at(event->offset, sizeof(uint64_t)));
}

static const char *region_words(enum host_region region)
{
	if (region == REGION_heap)
		return "the host's heap";
	return region == REGION_stack ? "the host's stack" : "the host's memory";
}

struct finding *pointer_describe_item(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);
	struct finding *finding = FINDING_ABOUT(
		cause, "unmapped-pointer",
		cause->proof == PROOF_CERTAIN
			? "the kernel got %s, which points to a part of %s that is not mapped"
			: "the kernel may use %s, which points just past a mapped part of %s",
		name, region_words(cause->pointer.region));

	finding_add_site(finding, cause->key.site,
			 "passed unchanged: the host device can use it, and a GPU faults");
	finding_set_fix(finding, "map what it points to, as in map(tofrom: p[0:n]), here or in an "
				 "enclosing target data");
	return finding;
}

struct finding *pointer_describe_member(const struct cause *cause)
{
	struct finding *finding = FINDING_ABOUT(cause, "unmapped-pointer",
						"the kernel may follow a pointer in %s (%s) to %s",
						subject_name(&cause->subject), SPAN_TEXT(cause),
						region_words(cause->pointer.region));

	finding_add_site(
		finding, cause->key.site, "%s",
		cause->pointer.is_mapped
			? "what it points to is mapped, but this pointer is not attached to it"
			: "what it points to is not mapped");
	finding_set_fix(finding, "if the kernel uses it, map it through the member, as in "
				 "map(s, s.p[0:n]), or declare a mapper");
	return finding;
}

struct finding *pointer_describe_argument(const struct cause *cause)
{
	struct finding *finding =
		FINDING_ABOUT(cause, "unmapped-pointer",
			      "the kernel may follow %s, a pointer to %s that it got by value",
			      subject_name(&cause->subject), region_words(cause->pointer.region));

	finding_add_site(finding, cause->key.site,
			 "is_device_ptr and firstprivate pass an address unchanged");
	finding_set_fix(finding,
			"if the kernel uses it, map the data and drop that clause, or pass "
			"the address from use_device_ptr");
	return finding;
}
