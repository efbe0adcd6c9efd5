/* LIBOMPTARGET_PROFILE: the events of all threads as trace-event JSON. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_PROFILE_H
#define OFFTRACE_RUNTIME_OBSERVERS_PROFILE_H

void profile_start(const char *path);

#endif
