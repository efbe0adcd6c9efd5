/* Turns the events into the steps that an OMPT tool expects. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_OMPT_H
#define OFFTRACE_RUNTIME_OBSERVERS_OMPT_H

#include "tracepoints/events.h"

/* Both do nothing without a tool. */
void ompt_observe(const struct event *event);

/* Just before the construct_end of the construct that deleted it. */
void ompt_observe_removal(const struct event_mapping_state *row);

#endif
