#include "analysis/checks/data/cause.h"

#include <string.h>

#include "src/trace/side_file.h"

struct usage *usage_of(const struct slot *slot, const struct mapping *mapping)
{
	static struct usage forgotten;
	struct usage **usage = mapping_slot(mapping, *slot);

	/* A construct may still name a mapping that another thread has deleted. */
	if (mapping->has_ended)
		return memset(&forgotten, 0, sizeof(forgotten));
	if (!*usage)
		*usage = g_new0(struct usage, 1);
	return *usage;
}

void usage_free(void *self, struct mapping *mapping)
{
	struct usage **usage = mapping_slot(mapping, *(const struct slot *)self);

	if (*usage)
		g_clear_pointer(&(*usage)->members, g_array_unref);
	g_clear_pointer(usage, g_free);
}

void lines_add(struct lines *lines, const struct site *site)
{
	size_t index = 0;

	while (index < LINE_LIMIT - 1 && lines->sites[index] && lines->sites[index] != site)
		index++;
	lines->sites[index] = site;
}

/* One line of a program can be many instructions. */
static bool lines_repeat(const struct lines *lines, size_t index, const struct site *other)
{
	const char *place = lines->sites[index]->place;

	for (size_t earlier = 0; earlier < index; earlier++)
		if (!g_strcmp0(lines->sites[earlier]->place, place))
			return true;
	return other && !g_strcmp0(other->place, place);
}

void lines_add_to_finding(const struct lines *lines, const struct site *except,
			  struct finding *finding, const char *role)
{
	for (size_t index = 0; index < LINE_LIMIT && lines->sites[index]; index++)
		if (!lines_repeat(lines, index, except))
			finding_add_site(finding, lines->sites[index], "%s", role);
}

struct subject subject_of_mapping(const struct mapping *mapping)
{
	return (struct subject){
		.variable = mapping->variable,
		.made_at = mapping->site,
		.global = mapping->kind == MAPPING_global ? mapping->entry : NULL,
		.is_mapping = true,
		.size = mapping->size,
	};
}

struct subject subject_narrow(const struct slot *slot, const struct step *step,
			      struct subject whole, struct span *span)
{
	const GArray *members = step->mapping ? usage_of(slot, step->mapping)->members : NULL;

	if (step->mapping && !whole.alias)
		whole.alias = usage_of(slot, step->mapping)->alias;
	for (unsigned index = 0; members && index < members->len; index++) {
		const struct member *member = &g_array_index(members, struct member, index);
		struct span own = member->span;

		if (span->begin < own.begin || span->begin >= own.end)
			continue;
		*span = (struct span){span->begin - own.begin, MIN(span->end, own.end) - own.begin};
		whole.alias = NULL;
		whole.variable = member->variable;
		whole.size = own.end - own.begin;
		return whole;
	}
	if (step->mapping && !whole.variable->id)
		whole.variable = step->mapping->variable;
	return whole;
}

const char *subject_name(const struct subject *subject)
{
	if (subject->global)
		return subject->global->name;
	if (!subject->variable->id && subject->alias && subject->alias->id)
		return subject->alias->name;
	return subject->is_mapping || subject->variable->id ? variable_name(subject->variable)
							    : "an allocated block";
}

/* Whether `name` is `section` without its brackets, or with others. */
static bool has_same_base(const char *section, const char *name)
{
	const size_t length = strcspn(section, "[");

	return length == strcspn(name, "[") && !strncmp(section, name, length);
}

const char *subject_text(struct text *text, const struct subject *subject)
{
	const char *name = subject_name(subject);
	const struct site *alias = subject->alias;

	text_add(text, "%s", name);
	if (alias && alias->id && !has_same_base(name, alias->name))
		text_add(text, " (%s in the kernel)", alias->name);
	return text->bytes;
}

/* A sanitizer or an allocator that is linked statically stands between the user's line and ours. */
static void skip_interceptors(GPtrArray *addresses)
{
	for (unsigned index = 0; index < addresses->len; index++) {
		const struct site *address = addresses->pdata[index];

		if (address->line && !object_is_systems(address->object ?: "")) {
			g_ptr_array_remove_range(addresses, 0, index);
			return;
		}
	}
}

const struct site *site_of_call(const struct site *site, const struct callers *callers)
{
	g_autoptr(GPtrArray) addresses = g_ptr_array_sized_new(1 + callers->count);

	g_ptr_array_add(addresses, (void *)site);
	for (unsigned index = 0; index < callers->count; index++)
		g_ptr_array_add(addresses, (void *)callers->sites[index]);
	skip_interceptors(addresses);
	return site_of_addresses(site->process, addresses) ?: site;
}

void callers_add(const struct slot *slot, const struct step *step, uint32_t site)
{
	struct callers *callers = thread_slot(step->thread, *slot);

	if (callers->count < CALLER_LIMIT)
		callers->sites[callers->count++] = process_site(step->process, site);
}

struct callers callers_take(const struct slot *slot, const struct step *step)
{
	struct callers *pending = thread_slot(step->thread, *slot);
	const struct callers callers = *pending;

	pending->count = 0;
	return callers;
}

struct cause *cause_get(const struct slot *slot, enum form form, struct subject subject,
			const struct site *site, uint64_t variant)
{
	struct cause_key key = {form, subject.variable, subject.made_at, subject.global,
				site, variant};
	struct tally *causes = &((struct data_state *)process_slot(site->process, *slot))->causes;
	struct cause *cause = TALLY_GET(causes, struct cause, &key);

	subject.size = MAX(subject.size, cause->subject.size);
	cause->subject = subject;
	cause->siblings = causes;
	return cause;
}

void cause_add(struct cause *cause, enum proof proof, struct span span)
{
	cause->proof = MAX(cause->proof, proof);
	if (proof == PROOF_HARMLESS)
		return;
	cause->has_other_spans |= cause->count && memcmp(&span, &cause->span, sizeof(span));
	cause->span.begin = cause->count++ ? MIN(cause->span.begin, span.begin) : span.begin;
	cause->span.end = MAX(cause->span.end, span.end);
}

const struct cause *cause_sibling(const struct cause *cause, enum form form)
{
	const struct cause *best = NULL;

	TALLY_FOR_EACH(const struct cause, other, cause->siblings)
		if (other->key.form == form && other->key.variable == cause->key.variable &&
		    other->key.made_at == cause->key.made_at &&
		    other->key.global == cause->key.global && (!best || other->proof > best->proof))
			best = other;
	return best;
}

void cause_expect_statement(const struct slot *slot, const struct step *step, struct cause *cause,
			    uint64_t data)
{
	struct data_state *state = process_slot(step->process, *slot);

	state->recent[state->recent_count++ % RECENT_ACCESSES] =
		(struct recent_access){data, cause};
}

void cause_on_statement(void *self, const struct step *step)
{
	const struct event_kernel_statement *event = EVENT_AS(kernel_statement, step->event);
	struct data_state *state = process_slot(step->process, *(const struct slot *)self);

	for (unsigned age = 1; age <= RECENT_ACCESSES; age++) {
		struct recent_access *access =
			&state->recent[(state->recent_count - age) % RECENT_ACCESSES];

		if (!access->cause || access->data != (event->mapping ?: event->block))
			continue;
		if (!access->cause->statement)
			access->cause->statement = process_site(step->process, event->site);
		access->cause = NULL;
		return;
	}
}

void cause_add_access(const struct cause *cause, struct finding *finding, const struct site *kernel,
		      const char *role, ...)
{
	va_list arguments;

	va_start(arguments, role);
	g_autofree char *words = g_strdup_vprintf(role, arguments);
	va_end(arguments);
	finding_add_site(finding, kernel, "%s", words);
	if (cause->statement && cause->statement->line &&
	    strcmp(cause->statement->place, kernel->place) != 0)
		finding_add_site(finding, cause->statement, "in this statement");
}

struct finding *cause_fill_finding(const struct cause *cause, struct finding *finding)
{
	const struct subject *subject = &cause->subject;

	finding->count = cause->count;
	finding->bytes = cause->span.end - cause->span.begin;
	finding->cause = cause->key.form;
	if (cause->proof != PROOF_CERTAIN)
		finding->severity = SEVERITY_NOTE;
	finding->smallest = finding->largest = subject->size;
	if (subject->global || !subject->size)
		return finding;
	finding_add_site(finding, subject->made_at, "%s %s here (%s)", subject_name(subject),
			 subject->is_mapping ? "mapped" : "made", BYTES_TEXT(subject->size));
	finding_set_shared_role(finding, subject->is_mapping ? "mapped here" : "made here");
	return finding;
}

void cause_share_origin(const struct cause *cause, struct finding *finding)
{
	finding_share_text(finding, "%" G_GUINT64_FORMAT, cause->key.form);
	finding_share_stack(finding, PLACE_OF(cause->subject.made_at));
}

const char *cause_span_text(struct text *text, const struct cause *cause)
{
	struct span span = cause->span;

	if (!span.begin && cause->subject.size && span.end >= cause->subject.size)
		text_add(text, "all %s", BYTES_TEXT(span.end));
	else if (span.end - span.begin <= 1)
		text_add(text, "byte %" G_GUINT64_FORMAT, span.begin);
	else
		text_add(text, "bytes %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT, span.begin,
			 span.end - 1);
	return text->bytes;
}

const char *clause_text(struct text *text, const struct clause *clause)
{
	if (clause->type & MAP_IMPLICIT)
		text_add(text, "the implicit map of %s", variable_name(clause->variable));
	else
		text_add(text, "map(%s: %s)", MAP_TYPE_TEXT(clause->type),
			 variable_name(clause->variable));
	return text->bytes;
}
