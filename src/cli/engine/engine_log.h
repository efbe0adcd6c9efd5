/*
 * Takes Valgrind's own messages, from all of a program's processes, and tells whether it failed.
 * They come through a pipe: each exec would empty a file, and with a file for each process Valgrind
 * gives a forked child no XML file of its own.
 */
#ifndef OFFTRACE_CLI_ENGINE_ENGINE_LOG_H
#define OFFTRACE_CLI_ENGINE_ENGINE_LOG_H

#include <glib.h>

struct engine_log {
	int ends[2];
	char *path; /* By which any process can write to it; NULL while it is not open. */
	GThread *reader;
};

gboolean engine_log_open(struct engine_log *log, GError **error);

/* Starts a thread, which has this one's signal mask. */
void engine_log_start(struct engine_log *log);

/* Ends that thread. Gives why Valgrind could not run a process to its end, or NULL. */
char *engine_log_finish(struct engine_log *log);

void engine_log_close(struct engine_log *log);

#endif
