/* unmapped-pointer and host-code-pointer */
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

static enum proof data_proof(const struct event_host_pointer *event, const struct site *variable)
{
	/* The compiler maps a member by itself only where the kernel's code names it. */
	if (event->route != ROUTE_item)
		return event->type & MAP_IMPLICIT && !event->pointee && !event->follows
			       ? PROOF_CERTAIN
			       : PROOF_POSSIBLE;
	if (!item_is_pointer(event, variable))
		return item_is_firstprivate(event, variable) ? PROOF_POSSIBLE : PROOF_NONE;
	return event->follows ? PROOF_POSSIBLE : PROOF_CERTAIN;
}

static enum form form_of(const struct step *step)
{
	const struct event_host_pointer *event = EVENT_AS(host_pointer, step->event);

	if (event->region == REGION_code || event->region == REGION_vtable)
		return FORM_HOST_CODE;
	if (event->route != ROUTE_member)
		return event->route == ROUTE_item && !item_is_firstprivate(event, step->variable)
			       ? FORM_POINTER_ITEM
			       : FORM_POINTER_ARGUMENT;
	if (step->mapping && step->mapping->kind == MAPPING_global)
		return FORM_POINTER_GLOBAL;
	return data_proof(event, step->variable) == PROOF_CERTAIN ? FORM_POINTER_ITEM
								  : FORM_POINTER_MEMBER;
}

static enum proof proof_of(enum form form, const struct step *step)
{
	const struct event_host_pointer *event = EVENT_AS(host_pointer, step->event);

	/* The compiler's own variables have names such as ".task_red.". */
	if (event->region == REGION_none || step->variable->name[0] == '.')
		return PROOF_NONE;
	if (form == FORM_HOST_CODE)
		return event->use == POINTER_called ? PROOF_CERTAIN : PROOF_POSSIBLE;
	if (form == FORM_POINTER_GLOBAL)
		return event->use == POINTER_followed && !event->is_null ? PROOF_CERTAIN
									 : PROOF_POSSIBLE;
	return data_proof(event, step->variable);
}

void pointer_on_host_pointer(void *self, const struct step *step)
{
	const struct event_host_pointer *event = EVENT_AS(host_pointer, step->event);
	const enum form form = form_of(step);
	const enum proof proof = proof_of(form, step);
	const struct site *site = step->construct->site;
	const struct mapping *pointee = process_mapping(step->process, event->pointee);
	struct subject subject = {.variable = step->variable, .made_at = site, .is_mapping = true};

	if (proof == PROOF_NONE)
		return;
	if (step->mapping && (!event->type || form == FORM_POINTER_GLOBAL))
		subject = subject_of_mapping(step->mapping);

	struct cause *cause = cause_get(self, form, subject, site, 0);

	cause->pointer.region = event->region;
	cause->pointer.route = event->route;
	cause->pointer.is_mapped = event->pointee != 0;
	cause->pointer.is_null = event->is_null;
	cause->pointer.is_followed |= event->use != POINTER_unknown;
	cause->pointer.pointee = pointee ? pointee->variable : NULL;
	cause->pointer.thread = step->thread;
	cause->pointer.construct_begin = step->construct->begin;
	if (event->statement && !cause->statement)
		cause->statement = process_site(step->process, event->statement);
	/* The event that proves a call repeats an earlier one. */
	if (event->use == POINTER_called && cause->count)
		cause->proof = PROOF_CERTAIN;
	else
		cause_add(cause, proof, span_at(event->offset, sizeof(uint64_t)));
}

/* `p[:0]`, which is the compiler's own, and `s[0:1]` give `p` and `s`. The caller frees it. */
static char *without_section(const char *name)
{
	const char *bracket = strrchr(name, '[');

	return g_str_has_suffix(name, "]") && bracket && strchr(bracket, ':')
		       ? g_strndup(name, (size_t)(bracket - name))
		       : g_strdup(name);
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

	g_autofree char *pointer = without_section(name);

	cause_add_access(cause, finding, cause->key.site,
			 "passed unchanged: the host device can use it, and a GPU faults");
	finding_set_fix(finding,
			"map what it points to, as in map(tofrom: %s[0:LENGTH]), here or in an "
			"enclosing target data",
			cause->subject.variable->id ? pointer : "POINTER");
	return finding;
}

struct finding *pointer_describe_member(const struct cause *cause)
{
	struct finding *finding = FINDING_ABOUT(cause, "unmapped-pointer",
						"the kernel may follow a pointer in %s (%s) to %s",
						subject_name(&cause->subject), SPAN_TEXT(cause),
						region_words(cause->pointer.region));

	g_autofree char *holder = without_section(subject_name(&cause->subject));

	cause_add_access(
		cause, finding, cause->key.site, "%s",
		cause->pointer.is_mapped
			? "what it points to is mapped, but this pointer is not attached to it"
			: "what it points to is not mapped");
	finding_set_fix(finding,
			"if the kernel uses it, map it through the member, as in "
			"map(%s%sMEMBER[0:LENGTH]), or declare a mapper",
			cause->subject.variable->id ? holder : "STRUCT",
			g_str_equal(holder, subject_name(&cause->subject)) ? "." : "->");
	return finding;
}

struct finding *pointer_describe_argument(const struct cause *cause)
{
	struct finding *finding =
		FINDING_ABOUT(cause, "unmapped-pointer",
			      "the kernel may follow %s, a pointer to %s that it got by value",
			      subject_name(&cause->subject), region_words(cause->pointer.region));

	cause_add_access(cause, finding, cause->key.site,
			 "is_device_ptr and firstprivate pass an address unchanged");
	finding_set_fix(finding,
			"if the kernel uses it, map the data and drop that clause, or pass "
			"the address from use_device_ptr");
	return finding;
}

static bool died_in_its_launch(const struct cause *cause)
{
	const struct thread *thread = cause->pointer.thread;
	const enum ending ending = thread->process->ending;

	return (ending == ENDING_SIGNAL || ending == ENDING_FATAL_ERROR) &&
	       thread->outermost.is_open &&
	       thread->outermost.begin == cause->pointer.construct_begin;
}

static struct finding *global_finding(const struct cause *cause, bool is_certain)
{
	const char *name = subject_name(&cause->subject);
	struct finding *finding = FINDING_ABOUT(
		cause, "unmapped-pointer",
		"the kernel %s %s%s, a declare target pointer that was never attached",
		is_certain ? "used" : "may use",
		cause->subject.size > sizeof(uint64_t) ? "a member of " : "", name);

	finding->severity = is_certain ? SEVERITY_WARNING : SEVERITY_NOTE;
	cause_add_access(cause, finding, cause->key.site, "on the device it %s",
			 cause->pointer.is_null
				 ? "is null"
				 : "holds the host's address, at which a GPU faults");
	if (cause->pointer.pointee)
		finding_add_site(finding, cause->pointer.pointee, "its data is mapped, but as %s",
				 variable_name(cause->pointer.pointee));
	finding_set_fix(
		finding,
		"map the data through the pointer itself, as in map(to: %s%s[0:LENGTH]); an "
		"update of the pointer sends only the host's address",
		name, cause->subject.size > sizeof(uint64_t) ? ".MEMBER" : "");
	return finding;
}

/* Every kernel gets every global. A kernel that survives a null pointer has at most tested it. */
struct finding *pointer_describe_global(const struct cause *cause)
{
	const struct cause *stale = cause_sibling(cause, FORM_NOT_SENT);
	const bool was_read = cause->pointer.is_null && stale && stale->proof == PROOF_CERTAIN;
	const bool has_died = died_in_its_launch(cause);

	if (cause->proof != PROOF_CERTAIN && !has_died &&
	    !(was_read && stale->used_at == cause->key.site))
		return NULL;

	struct finding *finding = global_finding(cause, cause->pointer.is_followed || was_read);

	finding_share_text(finding, "%s", finding->variable);
	if (was_read)
		finding_link(finding, RELATION_EFFECT, "stale-device-data", finding->variable,
			     NULL);
	if (has_died && cause->pointer.is_null)
		finding_link(finding, RELATION_EFFECT, "crash", NULL, PLACE_OF(cause->key.site));
	return finding;
}

struct finding *pointer_describe_code(const struct cause *cause)
{
	g_autofree char *name = without_section(subject_name(&cause->subject));
	const bool is_vtable = cause->pointer.region == REGION_vtable;
	const char *route = is_vtable				   ? "the host's vtable in"
			    : cause->pointer.route == ROUTE_member ? "a host function's address in"
								   : "the host function's address";
	struct finding *finding =
		FINDING_ABOUT(cause, "host-code-pointer", "the kernel %s through %s %s",
			      cause->proof == PROOF_CERTAIN ? "called" : "may call", route, name);

	cause_add_access(cause, finding, cause->key.site,
			 "the host device can run the host's code, and a GPU faults");
	if (is_vtable)
		finding_set_fix(
			finding,
			"construct the object in a target region, with placement new, so that it gets the device's vtable; or call the function by its class's name");
	else
		finding_set_fix(
			finding,
			"declare the function with declare target indirect, or take its address in the kernel");
	return finding;
}
