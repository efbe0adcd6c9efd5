/* miscompiled-update: the runtime has found it, and this puts it into words. */
#include "analysis/checks/lifetimes/lifetimes.h"

struct miscompiled {
	struct miscompiled_key {
		const struct site *site, *variable;
	} key;
	enum misdescription fault;
	bool is_certain;
};

void miscompiled_take(void *data, const struct step *step)
{
	const struct lifetimes *self = data;
	const struct event_miscompiled_update *event = EVENT_AS(miscompiled_update, step->event);
	struct process_tallies *tallies = process_slot(step->process, self->slot);
	const struct miscompiled_key key = {process_site(step->process, event->site),
					    step->variable};

	*TALLY_GET(&tallies->miscompiled, struct miscompiled, &key) =
		(struct miscompiled){key, event->fault, event->certain};
}

static const char *describe(enum misdescription fault)
{
	switch (fault) {
	case LOST_stride:
		return "the compiler leaves out the stride, so adjacent elements are copied";
	case LOST_lower_bound:
		return "the compiler multiplies an outer lower bound by its stride, so other rows are copied unless that is 1";
	case LOST_subscripts:
		return "the compiler leaves out the plain subscripts of an array of arrays, as if they were 0";
	case LOST_member:
		return "the compiler leaves out the member's place in its struct";
	default:
		return "the compiler gives the section as one range, without the gaps between its columns";
	}
}

static const char *advise(enum misdescription fault)
{
	if (fault == LOST_subscripts)
		return "write each plain subscript as a section of length 1, as in [k:1]";
	if (fault == LOST_member)
		return "update it through a pointer to the member, or one contiguous row at a time";
	return "update one contiguous part at a time, or the whole range that holds the section";
}

void miscompiled_report(const struct process_tallies *tallies, const struct process *process,
			struct report *report)
{
	TALLY_FOR_EACH(const struct miscompiled, update, &tallies->miscompiled) {
		const char *name = variable_name(update->key.variable);
		struct finding *finding =
			finding_new("miscompiled-update", process, update->key.site, name,
				    "this compiler's update of %s %s other elements than it names",
				    name, update->is_certain ? "copies" : "may copy");

		if (!update->is_certain)
			finding->severity = SEVERITY_NOTE;
		finding_add_site(finding, update->key.site, "%s", describe(update->fault));
		finding_set_fix(finding, "%s", advise(update->fault));
		finding_link(finding, RELATION_EFFECT, "update-unmapped", NULL,
			     PLACE_OF(update->key.site));
		report_add_finding(report, finding);
	}
}
