/* Reads memcheck's XML, and keeps of its errors only the uses of the checks' labels. */
#ifndef OFFTRACE_CLI_ENGINE_MEMCHECK_OUTPUT_H
#define OFFTRACE_CLI_ENGINE_MEMCHECK_OUTPUT_H

#include <glib.h>
#include <jansson.h>
#include <sys/types.h>

/*
 * Appends them to `uses`, as doc/trace-format.md has them. The file may end anywhere. Returns
 * whether the checks ran in the process's last program: each exec begins the file anew.
 */
gboolean memcheck_output_read(const char *path, pid_t pid, json_t *uses);

#endif
