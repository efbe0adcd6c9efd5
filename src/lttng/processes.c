#include "src/lttng/processes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/util/for_each.h"

struct relative {
	pid_t pid;
	pid_t parent;
	enum process_state state;
};

char *process_read(pid_t pid, const char *name, gsize *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *bytes = NULL;

	return g_file_get_contents(path, &bytes, size, NULL) ? bytes : NULL;
}

/* The line is "pid (name) state parent ...", and the name may hold anything. */
static enum process_state read_stat(pid_t pid, pid_t *parent)
{
	g_autofree char *line = process_read(pid, "stat", NULL);
	const char *name_end = line ? strrchr(line, ')') : NULL;

	if (!name_end || strchr("ZX", name_end[2]))
		return PROCESS_GONE;
	*parent = (pid_t)strtol(name_end + 3, NULL, 10);
	return strchr("Tt", name_end[2]) ? PROCESS_STOPPED : PROCESS_RUNNING;
}

enum process_state process_state(pid_t pid)
{
	pid_t parent;

	return read_stat(pid, &parent);
}

pid_t process_parent(pid_t pid)
{
	pid_t parent = 0;

	read_stat(pid, &parent);
	return parent;
}

static GArray *living_processes(void)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct relative));
	g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		struct relative process = {.pid = (pid_t)strtol(name, NULL, 10)};

		process.state =
			process.pid ? read_stat(process.pid, &process.parent) : PROCESS_GONE;
		if (process.state != PROCESS_GONE)
			g_array_append_val(all, process);
	}
	return all;
}

static void add_children(GArray *found, const GArray *all, pid_t parent, pid_t except)
{
	FOR_EACH_ITEM(const struct relative, process, all)
		if (process->parent == parent && process->pid != except)
			g_array_append_val(found, process->pid);
}

GArray *process_descendants(pid_t ancestor, pid_t except)
{
	g_autoptr(GArray) all = living_processes();
	GArray *found = g_array_new(FALSE, FALSE, sizeof(pid_t));

	add_children(found, all, ancestor, except);
	for (unsigned int i = 0; i < found->len && found->len < all->len; i++)
		add_children(found, all, g_array_index(found, pid_t, i), except);
	return found;
}

void process_signal_descendants(pid_t except, int number)
{
	g_autoptr(GArray) pids = process_descendants(getpid(), except);

	FOR_EACH_ITEM(const pid_t, pid, pids)
		kill(*pid, number);
}

gboolean process_maps(pid_t pid, const char *path_part)
{
	g_autofree char *maps = process_read(pid, "maps", NULL);

	return maps && strstr(maps, path_part);
}

gboolean process_any_stopped_maps(const char *path_part)
{
	g_autoptr(GArray) all = living_processes();

	FOR_EACH_ITEM(const struct relative, process, all)
		if (process->state == PROCESS_STOPPED && process_maps(process->pid, path_part))
			return TRUE;
	return FALSE;
}

char *process_getenv(pid_t pid, const char *name)
{
	gsize size = 0;
	g_autofree char *variables = process_read(pid, "environ", &size);
	g_autofree char *prefix = g_strconcat(name, "=", NULL);

	for (gsize at = 0; at < size; at += strlen(variables + at) + 1)
		if (g_str_has_prefix(variables + at, prefix))
			return g_strdup(variables + at + strlen(prefix));
	return NULL;
}

void process_isolate(int kept, const char *log)
{
	GDir *listing = g_dir_open("/proc/self/fd", 0, NULL);
	int highest = STDERR_FILENO;

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		highest = MAX(highest, (int)strtol(name, NULL, 10));
	g_clear_pointer(&listing, g_dir_close);
	for (int fd = 0; fd <= highest; fd++)
		if (fd != kept)
			close(fd);
	if (open("/dev/null", O_RDONLY) != STDIN_FILENO ||
	    open(log, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR) != STDOUT_FILENO ||
	    dup(STDOUT_FILENO) != STDERR_FILENO)
		_exit(EXIT_FAILURE);
}
