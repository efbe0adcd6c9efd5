/* LIBOMPTARGET_DEBUG: every event as a line on stderr. */
#ifndef OFFTRACE_OBSERVERS_DEBUG_H
#define OFFTRACE_OBSERVERS_DEBUG_H

void debug_start(void);

#endif
