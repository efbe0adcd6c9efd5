/* The parts of the data analysis. Each counts its events as causes, and later words each cause. */
#ifndef OFFTRACE_CHECKS_DATA_FORMS_H
#define OFFTRACE_CHECKS_DATA_FORMS_H

#include "analysis/checks/data/cause.h"

/* NULL where another finding already tells of the cause. */
typedef struct finding *cause_describer(const struct cause *cause);

step_handler stale_on_host_change, stale_on_launch;
cause_describer stale_describe, stale_describe_not_sent;

step_handler host_read_on_caller, host_read_on_read, host_read_on_caught_up, host_read_on_exit;
cause_describer host_read_describe;

step_handler unfetched_on_exit, unfetched_on_change;
cause_describer unfetched_describe_skipped, unfetched_describe_discarded;

step_handler unwritten_on_read, unwritten_on_copy, unwritten_on_enter;
cause_describer unwritten_describe_read, unwritten_describe_copy, unwritten_describe_result,
	unwritten_describe_never_sent;
void unwritten_set_fix(struct finding *finding, const struct subject *subject);

step_handler freed_on_caller, freed_on_release, freed_on_create, freed_on_enter, freed_on_error;
cause_describer freed_describe;

step_handler overrun_on_device, overrun_on_heap;
cause_describer overrun_describe_device, overrun_describe_heap;

step_handler pointer_on_host_pointer;
cause_describer pointer_describe_item, pointer_describe_member, pointer_describe_argument,
	pointer_describe_global, pointer_describe_code;

step_handler engine_on_label, engine_on_caught_up;
cause_describer engine_describe;
/* At the process's end. */
void engine_add_causes(const struct slot *slot, struct process *process, struct report *report);

step_handler unchecked_on_event;
/* A sentence for each reason, over all the processes. */
void unchecked_draft(struct data_state *state, struct report *report);
void unchecked_conclude(struct report *report);

#endif
