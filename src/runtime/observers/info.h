/* LIBOMPTARGET_INFO: the lines of LLVM's runtime, made from the events. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_INFO_H
#define OFFTRACE_RUNTIME_OBSERVERS_INFO_H

#include "tracepoints/events.h"

void info_set_bits(uint32_t bits);

void info_observe(const struct event *event);

/* Just before the construct_end of the construct that deleted it. */
void info_observe_removal(const struct event_mapping_state *row);

#endif
