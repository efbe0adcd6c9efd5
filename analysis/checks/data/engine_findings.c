/* The findings of --check-data=exact: joins the uses that the engine saw with their labels. */
#include "analysis/checks/data/forms.h"
#include "analysis/model/engine_uses.h"

struct label {
	uint64_t id;
	enum label_kind kind;
	struct subject subject;
	const struct site *site;
	int32_t device;
	struct clause skipped_to;
	bool is_caught_up;
};

static struct tally *labels_of(const struct slot *slot, const struct process *process)
{
	return &((struct data_state *)process_slot(process, *slot))->labels;
}

void engine_on_label(void *self, const struct step *step)
{
	const struct event_label *event = EVENT_AS(label, step->event);
	const uint64_t id = event->id;
	struct span span = span_at(event->offset, 1);
	struct subject subject = SUBJECT_OF_BLOCK(step, event);

	subject.alias = event->alias ? process_site(step->process, event->alias) : NULL;
	subject.global = event->global ? process_entry(step->process, event->global) : NULL;
	*TALLY_GET(labels_of(self, step->process), struct label, &id) = (struct label){
		.id = id,
		.kind = event->kind,
		.subject = subject_narrow(self, step, subject, &span),
		.site = process_site(step->process, event->site),
		.device = event->device,
		.skipped_to = step->mapping ? usage_of(self, step->mapping)->skipped_to
					    : (struct clause){0},
	};
}

static bool is_unfetched(enum label_kind kind)
{
	return kind == LABEL_unfetched || kind == LABEL_discarded;
}

void engine_on_caught_up(void *self, const struct step *step)
{
	const struct mapping *mapping = step->mapping;

	TALLY_FOR_EACH(struct label, label, labels_of(self, step->process))
		label->is_caught_up |= mapping && is_unfetched(label->kind) &&
				       label->subject.made_at->id == mapping->site->id &&
				       label->subject.size == mapping->size;
	host_read_on_caught_up(self, step);
}

static bool is_unwritten(enum label_kind kind)
{
	return kind == LABEL_unwritten || kind == LABEL_unwritten_copy;
}

static bool is_red_zone(enum label_kind kind)
{
	return kind == LABEL_before_block || kind == LABEL_after_block;
}

/* Padding and the corners of a halo are passed on without harm. */
static enum proof proof_of(const struct cause *cause, const struct label *label,
			   const struct use *use)
{
	if (is_red_zone(label->kind))
		return use->kind == USE_READ && use->is_in_kernel ? PROOF_CERTAIN : PROOF_NONE;
	if (use->kind == USE_READ || label->is_caught_up)
		return PROOF_NONE;
	/* After `target data map(to:)` the program may well mean its own values. */
	if (label->kind == LABEL_discarded && cause_sibling(cause, FORM_INPUT_ONLY))
		return PROOF_POSSIBLE;
	if (!is_unwritten(label->kind))
		return PROOF_CERTAIN;
	if (use->kind == USE_SENT || use->is_in_mpi)
		return PROOF_NONE;
	return use->kind == USE_WRITTEN ? PROOF_POSSIBLE : PROOF_CERTAIN;
}

/* All that comes of one fault with one array is one cause. An allocator's arrays differ in size. */
static struct cause *cause_of(const struct slot *slot, const struct label *label)
{
	const enum label_kind kind = is_unwritten(label->kind)	 ? LABEL_unwritten
				     : is_unfetched(label->kind) ? LABEL_unfetched
								 : label->kind;
	const bool is_of_construct = kind == LABEL_result || kind == LABEL_freed_early;

	return cause_get(slot, FORM_ENGINE, label->subject,
			 is_of_construct ? label->site : label->site->process->unknown_site,
			 label->subject.size << 8 | kind);
}

static void add_use(const struct slot *slot, const struct label *label, const struct use *use)
{
	struct cause *cause = cause_of(slot, label);
	const enum proof proof = proof_of(cause, label, use);

	if (use->kind == USE_READ && !use->is_after_write && use->site->id)
		lines_add(&cause->engine.reads, use->site);
	if (proof == PROOF_NONE)
		return;
	if (proof > cause->proof) {
		cause->proof = proof;
		cause->engine.first = label;
		cause->engine.how = use->kind;
		cause->used_at = use->site;
	}
	if (label->site->id && label->kind == cause->engine.first->kind)
		lines_add(&cause->engine.constructs, label->site);
	/* Each branch on a value counts, and printf makes hundreds. */
	cause->count = MAX(cause->count, use->count);
}

void engine_add_causes(const struct slot *slot, struct process *process, struct report *report)
{
	g_autoptr(GArray) uses = process_engine_uses(process);

	if (tally_count(labels_of(slot, process)) && process_lost_engine_uses(process))
		report_add_unchecked(report,
				     "What a process read before it called exec was not "
				     "checked, as Valgrind keeps only the last program's output.");
	for (unsigned index = 0; index < uses->len; index++) {
		const struct use *use = &g_array_index(uses, struct use, index);
		const uint64_t id = use->label;
		const struct label *label = tally_find(labels_of(slot, process), &id, sizeof(id));

		if (label && label->kind <= LABEL_after_block)
			add_use(slot, label, use);
	}
}

/* Says where the value came to matter, unless that is one of the lines that read it. */
static void add_first_use(const struct cause *cause, struct finding *finding)
{
	static const char *const roles[] = {
		[USE_VALUE] = "a value from it was used here",
		[USE_EXIT] = "the exit status came from it",
		[USE_WRITTEN] = "a value from it was written out here",
		[USE_SENT] = "a value from it was sent or written out here",
	};

	for (size_t index = 0; index < LINE_LIMIT; index++)
		if (cause->engine.reads.sites[index] == cause->used_at)
			return;
	if (cause->used_at->id) {
		finding_add_site(finding, cause->used_at, "%s", roles[cause->engine.how]);
	} else if (cause->engine.how == USE_EXIT) {
		g_autofree char *message = finding->message;

		finding->message = g_strconcat(message, "; the exit status depends on it", NULL);
	}
}

#define NEW_FINDING(cause, id, site, ...) \
	cause_fill_finding(cause, finding_new(id, (site)->process, site, \
					      subject_name(&(cause)->engine.first->subject), \
					      __VA_ARGS__))

/* Whether another finding has told of this subject. */
static bool is_told_by(const struct cause *cause, enum form form)
{
	const struct cause *other = cause_sibling(cause, form);

	return other && other->proof == PROOF_CERTAIN;
}

static struct finding *describe_unfetched(const struct cause *cause, const struct label *label)
{
	const struct site *read = cause->engine.reads.sites[0];
	const struct site *site = read ?: cause->used_at->id ? cause->used_at : label->site;

	if (is_told_by(cause, FORM_SKIPPED_FROM))
		return NULL;

	struct finding *finding = NEW_FINDING(
		cause, "stale-host-data", site,
		"the host read %s, which a kernel had changed on device %d%s",
		SUBJECT_TEXT(&label->subject), label->device,
		cause->proof == PROOF_CERTAIN ? "" : ", after a region that mapped it only `to`");

	lines_add_to_finding(&cause->engine.constructs, NULL, finding, "the kernel changed it");
	lines_add_to_finding(&cause->engine.reads, NULL, finding, "the host read the old values");
	add_first_use(cause, finding);
	finding_set_fix(finding, "target update from(%s) between the two",
			subject_name(&label->subject));
	return finding;
}

static struct finding *describe_stale(const struct cause *cause, const struct label *label)
{
	struct finding *finding =
		NEW_FINDING(cause, "stale-device-data", label->site,
			    "a kernel read %s, which the host had changed and not sent",
			    SUBJECT_TEXT(&label->subject));

	if (label->skipped_to.site)
		finding_add_site(finding, label->skipped_to.site, "%s copied nothing",
				 CLAUSE_TEXT(&label->skipped_to));
	lines_add_to_finding(&cause->engine.constructs, NULL, finding,
			     "the kernel read the old values");
	lines_add_to_finding(&cause->engine.reads, NULL, finding, "in this statement");
	add_first_use(cause, finding);
	finding_set_fix(finding, "target update to(%s) between the host's change and the kernel",
			subject_name(&label->subject));
	return finding;
}

static struct finding *describe_unwritten(const struct cause *cause, const struct label *label)
{
	const bool is_copy = label->kind == LABEL_unwritten_copy;
	struct finding *finding = NEW_FINDING(
		cause, "uninitialized-device-data", label->site->id ? label->site : cause->used_at,
		"%s device memory of %s that nothing had written%s",
		is_copy ? "the host got and used" : "a kernel read", SUBJECT_TEXT(&label->subject),
		cause->proof == PROOF_CERTAIN ? ""
					      : "; it was only written out, and may be padding");

	lines_add_to_finding(&cause->engine.constructs, NULL, finding,
			     is_copy ? "copied back here" : "the kernel read it");
	add_first_use(cause, finding);
	unwritten_set_fix(finding, &label->subject);
	return finding;
}

static struct finding *describe_result(const struct cause *cause, const struct label *label)
{
	struct finding *finding = NEW_FINDING(
		cause, "missing-wait", label->site,
		"the host used %s before it waited for the nowait construct that brings it back",
		subject_name(&label->subject));

	if (label->site != label->subject.made_at)
		finding_add_site(finding, label->site, "the nowait construct copies it back");
	add_first_use(cause, finding);
	finding_set_fix(finding, "taskwait before the first use, or a depend clause on both sides; "
				 "or remove nowait");
	return finding;
}

static struct finding *describe_freed(const struct cause *cause, const struct label *label)
{
	struct finding *finding = NEW_FINDING(
		cause, "freed-while-mapped", cause->used_at->id ? cause->used_at : label->site,
		"%s was freed before the host waited for the nowait construct that maps it",
		subject_name(&label->subject));

	if (cause->used_at->id)
		finding_add_site(finding, cause->used_at, "freed here");
	finding_set_fix(finding, "taskwait before the free");
	return finding;
}

static struct finding *describe_overrun(const struct cause *cause, const struct label *label)
{
	const bool is_before = label->kind == LABEL_before_block;
	const char *name = subject_name(&label->subject);

	if (is_told_by(cause, is_before ? FORM_OVERRUN_BEFORE : FORM_OVERRUN_AFTER))
		return NULL;

	struct finding *finding =
		NEW_FINDING(cause, "section-overrun", cause->used_at, "a kernel read %s of %s",
			    is_before ? "before the start" : "past the end", name);

	finding_add_site(finding, cause->used_at, "in this statement");
	finding_set_fix(finding, "check the kernel's indices against the bounds of %s", name);
	return finding;
}

struct finding *engine_describe(const struct cause *cause)
{
	static struct finding *(*const describers[])(const struct cause *, const struct label *) = {
		[LABEL_unfetched] = describe_unfetched,
		[LABEL_discarded] = describe_unfetched,
		[LABEL_stale] = describe_stale,
		[LABEL_unwritten] = describe_unwritten,
		[LABEL_unwritten_copy] = describe_unwritten,
		[LABEL_result] = describe_result,
		[LABEL_freed_early] = describe_freed,
		[LABEL_before_block] = describe_overrun,
		[LABEL_after_block] = describe_overrun,
	};

	return describers[cause->engine.first->kind](cause, cause->engine.first);
}
