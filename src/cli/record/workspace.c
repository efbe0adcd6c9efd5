#include "src/cli/record/workspace.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "src/cli/message.h"
#include "src/cli/record/files.h"

/* LTTng needs it in any case, and a socket's path must be short. */
#define SHARED_MEMORY "/dev/shm"
/* For LTTng's own files there. In a full one, reading them would kill the program by SIGBUS. */
#define LEAST_SHARED_MEMORY (256 * KIB)
/* The session daemon holds a few for each recorded process. */
#define DESCRIPTORS_FOR_PROCESSES 4096

static gboolean fit_descriptor_limit(const struct buffers *buffers, GError **error)
{
	unsigned int needed = buffers_daemon_descriptors(buffers);
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_max < needed)
		return cli_set_error(error,
				     "LTTng needs %u file descriptors, and 'ulimit -Hn' is %u",
				     needed, (unsigned int)limit.rlim_max);
	/* Not higher than need be: the daemon closes every possible descriptor, one by one. */
	limit.rlim_max = MIN(limit.rlim_max, needed + DESCRIPTORS_FOR_PROCESSES);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return TRUE;
}

static char *make_private_folder(const char *parent, GError **error)
{
	g_autofree char *base = g_canonicalize_filename(parent, NULL);
	g_autofree char *path = g_build_filename(base, "offtrace-XXXXXX", NULL);

	if (g_mkdtemp(path))
		return g_steal_pointer(&path);
	cli_set_error(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
	return NULL;
}

static const char *choose_place_for_rings(guint64 wanted)
{
	guint64 in_memory = files_free_space(SHARED_MEMORY);

	if (in_memory / 2 >= wanted || in_memory >= files_free_space(g_get_tmp_dir()))
		return SHARED_MEMORY;
	return g_get_tmp_dir();
}

gboolean workspace_create(struct workspace *workspace, const struct settings *settings,
			  GError **error)
{
	unsigned int cpus = get_nprocs_conf();
	struct buffers best = buffers_plan(settings, cpus, G_MAXUINT64);
	const char *place = choose_place_for_rings(buffers_total_size(&best));
	guint64 room = files_free_space(place);

	workspace->buffers = buffers_plan(settings, cpus, room);
	if (files_free_space(SHARED_MEMORY) < LEAST_SHARED_MEMORY)
		return cli_set_error(error, SHARED_MEMORY " is full or missing");
	if (buffers_total_size(&workspace->buffers) + LEAST_SHARED_MEMORY > room)
		return cli_set_error(error, "%s has no room for the trace buffers", place);
	if (!fit_descriptor_limit(&workspace->buffers, error))
		return FALSE;
	workspace->home = make_private_folder(SHARED_MEMORY, error);
	workspace->rings = workspace->home ? make_private_folder(place, error) : NULL;
	return workspace->rings != NULL;
}

static void remove_folder(char *path)
{
	files_remove(path);
	g_free(path);
}

void workspace_destroy(struct workspace *workspace)
{
	g_clear_pointer(&workspace->home, remove_folder);
	g_clear_pointer(&workspace->rings, remove_folder);
}
