/* uninitialized-device-data */
#include <string.h>

#include "analysis/checks/data/forms.h"

#define WORD 4
#define CACHE_LINE 64

/* Few structs are as long with only one hole. */
#define LONG_STRUCT 256

/* Up to here a lone word is poison, and not the program's data by chance. */
#define LONE_WORD_LIMIT (1 << 20)

void unwritten_on_read(void *self, const struct step *step)
{
	const struct event_unwritten_read *event = EVENT_AS(unwritten_read, step->event);
	struct span span = span_at(event->offset, event->size);
	struct subject subject = subject_narrow(self, step, SUBJECT_OF_BLOCK(step, event), &span);
	struct cause *cause = cause_get(self, FORM_UNWRITTEN_READ, subject,
					process_site(step->process, event->site),
					subject.alias ? subject.alias->id : 0);

	cause_add(cause, PROOF_CERTAIN, span);
	cause_expect_statement(self, step, cause, event->mapping ?: event->block);
}

/* Padding follows a member, and is shorter than the alignment of where it ends and of the whole. */
static bool could_be_padding(const struct event_unwritten_copy *event)
{
	uint64_t end = event->longest_offset + event->longest - event->copy_offset;
	uint64_t aligned = event->host | event->copied | end | CACHE_LINE;
	bool is_every_other =
		event->runs > 2 && event->longest <= 2 * WORD && event->bytes >= event->copied / 2;

	return event->offset != event->copy_offset && event->longest < (aligned & -aligned) &&
	       !is_every_other;
}

/* `p[0:1]` is how a program maps one struct. */
static bool is_array_section(const struct site *variable)
{
	return g_str_has_suffix(variable->name, "]") && strchr(variable->name, ':') &&
	       !g_str_has_suffix(variable->name, ":1]");
}

static enum proof unwritten_proof(const struct event_unwritten_copy *event,
				  const struct site *variable)
{
	bool is_at_an_end = event->offset == event->copy_offset ||
			    event->offset + event->size == event->copy_offset + event->copied;
	bool is_sparse = event->copied / MAX(event->runs, 1) >= LONG_STRUCT;

	/* One value of a byte in 256 is poison. */
	if (event->block_size < WORD)
		return PROOF_POSSIBLE;
	if (event->longest <= WORD && event->copied > LONE_WORD_LIMIT && is_sparse && !is_at_an_end)
		return PROOF_NONE;
	/* Short holes that repeat are the same unused member of every element. */
	if (event->runs > 2 && event->longest <= WORD && event->offset != event->copy_offset &&
	    event->bytes < event->copied / 2 && !is_sparse)
		return PROOF_NONE;
	if (!could_be_padding(event))
		return PROOF_CERTAIN;
	/* An array of structs would have a hole in each. */
	bool is_lone_in_array = event->runs == 1 && is_array_section(variable);

	if (is_sparse)
		return is_lone_in_array ? PROOF_CERTAIN : PROOF_POSSIBLE;
	/* Only a struct that is aligned beyond a double has a hole of that size. */
	return is_lone_in_array || event->longest == sizeof(double) ? PROOF_POSSIBLE : PROOF_NONE;
}

static void unwritten_add_result(void *self, const struct step *step, enum proof proof)
{
	const struct event_unwritten_copy *event = EVENT_AS(unwritten_copy, step->event);
	const struct site *variable = process_site(step->process, event->origin);
	struct subject origin = {.variable = variable,
				 .made_at = process_site(step->process, event->origin_allocated_at),
				 .is_mapping = event->origin || !step->variable->id};
	struct cause *cause =
		cause_get(self, FORM_UNWRITTEN_RESULT, origin, step->construct->site, 0);

	cause->result = SUBJECT_OF_BLOCK(step, event);
	cause_add(cause, proof, span_at(event->offset, event->size));
}

void unwritten_on_copy(void *self, const struct step *step)
{
	const struct event_unwritten_copy *event = EVENT_AS(unwritten_copy, step->event);
	enum proof proof = unwritten_proof(event, step->variable);

	if (proof == PROOF_NONE)
		return;
	/* No block was ever filled with that pattern, so it is the program's own data. */
	if (event->foreign && !event->origin && !event->origin_allocated_at && step->variable->id)
		return;
	if (event->foreign) {
		unwritten_add_result(self, step, proof);
		return;
	}

	struct span span = span_at(event->offset, event->size);
	struct subject subject = subject_narrow(self, step, SUBJECT_OF_BLOCK(step, event), &span);
	struct cause *cause =
		cause_get(self, FORM_UNWRITTEN_COPY, subject, step->construct->site, 0);

	cause->unwritten_bytes = MAX(cause->unwritten_bytes, event->bytes);
	cause->used_at = step->mapping ? usage_of(self, step->mapping)->used_at : NULL;
	cause_add(cause, proof, span);
}

/* A GPU cannot show a kernel's reads, but a plain `to` says that it will make some. */
void unwritten_on_enter(void *self, const struct step *step)
{
	const struct event_map_enter *item = EVENT_AS(map_enter, step->event);
	const struct mapping *mapping = step->mapping;

	if (!mapping || item->copy != COPY_already_present ||
	    item->type & (MAP_IMPLICIT | MAP_FROM) || step->construct->kind != CONSTRUCT_target ||
	    !mapping->device->is_asynchronous || mapping->kind != MAPPING_clause ||
	    !mapping_is_whole(mapping))
		return;

	const struct usage *usage = usage_of(self, mapping);

	if (usage->exchanged_at || usage->used_at)
		return;

	struct cause *cause = cause_get(self, FORM_NEVER_SENT, subject_of_mapping(mapping),
					step->construct->site, 0);

	cause->clause = (struct clause){step->construct->site, step->variable, item->type};
	cause_add(cause, PROOF_POSSIBLE, span_at(item->host - mapping->host, item->size));
}

/* Written bytes may lie between the first and the last that were not. */
#define UNWRITTEN_TEXT(cause) unwritten_text(&TEXT_ON_STACK(128), cause)
static const char *unwritten_text(struct text *text, const struct cause *cause)
{
	const struct span span = cause->span;
	const bool has_holes = cause->key.form == FORM_UNWRITTEN_COPY &&
			       cause->unwritten_bytes < span.end - span.begin;

	if (!has_holes && !cause->has_other_spans)
		return cause_span_text(text, cause);
	text_add(text, "parts of bytes %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT, span.begin,
		 span.end - 1);
	return text->bytes;
}

void unwritten_set_fix(struct finding *finding, const struct subject *subject)
{
	const char *name = subject_name(subject);

	if (subject->is_mapping)
		finding_set_fix(
			finding,
			"send it first, with map(to: %s) where it is mapped or target update "
			"to(%s); or write it on the device before it is read",
			name, name);
	else
		finding_set_fix(finding, "fill the block before it is read");
}

struct finding *unwritten_describe_read(const struct cause *cause)
{
	struct finding *finding =
		FINDING_ABOUT(cause, "uninitialized-device-data",
			      "a kernel read device memory of %s that nothing had written (%s)",
			      SUBJECT_TEXT(&cause->subject), UNWRITTEN_TEXT(cause));

	cause_add_access(cause, finding, cause->key.site, "the kernel read it");
	cause_share_origin(cause, finding);
	finding_set_shared_message(finding, "a kernel read device memory of " THE_VARIABLES
					    " that nothing had written");
	unwritten_set_fix(finding, &cause->subject);
	return finding;
}

struct finding *unwritten_describe_copy(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);

	if (cause_sibling(cause, FORM_UNWRITTEN_READ))
		return NULL;

	bool is_certain = cause->proof == PROOF_CERTAIN;
	struct finding *finding = FINDING_ABOUT(
		cause, "uninitialized-device-data",
		"%s of %s that nothing had written %s the host's data (%s)%s",
		BYTES_TEXT(cause->unwritten_bytes), name,
		is_certain ? "replaced" : "may have replaced", UNWRITTEN_TEXT(cause),
		is_certain || cause->subject.size < WORD ? "" : ", unless that is padding");

	if (cause->used_at)
		finding_add_site(finding, cause->used_at, "the last kernel that used it");
	finding_add_site(finding, cause->key.site, "copied back here");
	finding_set_fix(finding, "write all of it, copy back only the written part, or send it "
				 "first with map(tofrom)");
	return finding;
}

struct finding *unwritten_describe_result(const struct cause *cause)
{
	const char *name = subject_name(&cause->subject);

	if (cause_sibling(cause, FORM_UNWRITTEN_READ))
		return NULL;

	struct finding *finding = FINDING_ABOUT(
		cause, "uninitialized-device-data",
		"a kernel %s device memory of %s that nothing had written: it came back in %s",
		cause->proof == PROOF_CERTAIN ? "read" : "may have read", name,
		subject_name(&cause->result));

	finding_add_site(finding, cause->subject.made_at, "%s was allocated here, and not filled",
			 name);
	finding_add_site(finding, cause->key.site, "%s came back with its values",
			 subject_name(&cause->result));
	unwritten_set_fix(finding, &cause->subject);
	return finding;
}

struct finding *unwritten_describe_never_sent(const struct cause *cause)
{
	if (cause_sibling(cause, FORM_UNWRITTEN_RESULT))
		return NULL;

	struct finding *finding = FINDING_ABOUT(
		cause, "uninitialized-device-data",
		"%s copied nothing, and the kernel may have read device memory that nothing had written (%s)",
		CLAUSE_TEXT(&cause->clause), SPAN_TEXT(cause));

	finding_add_site(finding, cause->key.site, "already present, but never sent");
	unwritten_set_fix(finding, &cause->subject);
	return finding;
}
