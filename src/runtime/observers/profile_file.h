/* The file of LIBOMPTARGET_PROFILE. It is whole JSON after every write, in case of a crash. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_PROFILE_FILE_H
#define OFFTRACE_RUNTIME_OBSERVERS_PROFILE_FILE_H

#include <stdbool.h>

#include "tracepoints/text.h"

/*
 * Creates the file, or PATH.PID while another process is writing PATH. Returns false after saying
 * why it could not.
 */
bool profile_file_create(const char *path);

/* Adds an element to traceEvents. A forked child's go to a file of its own. Any thread may call. */
void profile_file_add(uint32_t pid, uint64_t time, const struct text *element);

/* The process is ending: writes what is buffered, and buffers nothing from now on. */
void profile_file_finish(uint32_t pid);

#endif
