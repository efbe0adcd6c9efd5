/* The parts of the data analysis. Each counts its events as causes, and later words each cause. */
#ifndef OFFTRACE_CHECKS_DATA_FORMS_H
#define OFFTRACE_CHECKS_DATA_FORMS_H

#include "analysis/checks/data/cause.h"

/* NULL where another finding already tells of the cause. `causes` are all of its process. */
typedef struct finding *cause_teller(const struct cause *cause, const struct tally *causes);

step_handler stale_on_host_change, stale_on_launch;
cause_teller stale_tell;

step_handler unfetched_on_exit, unfetched_on_change;
cause_teller unfetched_tell_skipped, unfetched_tell_discarded;

step_handler unwritten_on_read, unwritten_on_copy, unwritten_on_enter;
cause_teller unwritten_tell_read, unwritten_tell_copy, unwritten_tell_result,
	unwritten_tell_never_sent;

step_handler freed_on_caller, freed_on_release, freed_on_enter;
cause_teller freed_tell;

step_handler overrun_on_device, overrun_on_heap;
cause_teller overrun_tell_device, overrun_tell_heap;

step_handler pointer_on_host_pointer;
cause_teller pointer_tell_item, pointer_tell_member, pointer_tell_argument;

#endif
