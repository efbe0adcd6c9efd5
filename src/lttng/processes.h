/* What /proc says of other processes. */
#ifndef OFFTRACE_LTTNG_PROCESSES_H
#define OFFTRACE_LTTNG_PROCESSES_H

#include <glib.h>
#include <sys/types.h>

enum process_state {
	PROCESS_GONE,
	PROCESS_STOPPED,
	PROCESS_RUNNING,
};

enum process_state process_state(pid_t pid);

/* 0 if the process is gone. */
pid_t process_parent(pid_t pid);

/* The pid_t of each living descendant of `ancestor`, but for `except` and its own. */
GArray *process_descendants(pid_t ancestor, pid_t except);

/* Sends a signal to each of those, for this process. */
void process_signal_descendants(pid_t except, int number);

/* The file /proc/`pid`/`name`, which the caller frees, or NULL. `size` may be NULL. */
char *process_read(pid_t pid, const char *name, gsize *size);

/* Whether the process, or any stopped one, has mapped a file with this text in its path. */
gboolean process_maps(pid_t pid, const char *path_part);
gboolean process_any_stopped_maps(const char *path_part);

/* A variable as the process was started with it, or NULL. The caller frees it. */
char *process_getenv(pid_t pid, const char *name);

/* In a new child: closes every descriptor but `kept`, and makes `log` its output. */
void process_isolate(int kept, const char *log);

#endif
