/* LIBOMPTARGET_INFO: the lines of LLVM's runtime, made from the events. */
#ifndef OFFTRACE_OBSERVERS_INFO_H
#define OFFTRACE_OBSERVERS_INFO_H

#include "src/runtime/observers/ledger.h"

void info_set_bits(uint32_t bits);

void info_observe(const struct event *event);

/* Just before the construct_end of the construct that deleted it. */
void info_observe_removal(const struct ledger_row *row);

#endif
