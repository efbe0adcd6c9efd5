#include "src/lttng/workspace.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"

/* LTTng needs it in any case, and a socket's path must be short. */
#define SHARED_MEMORY "/dev/shm"
/* For LTTng's own files there, and the table of writers. In a full one, reading them would kill the
 * program by SIGBUS. */
#define LEAST_SHARED_MEMORY (384 * KIB)
/* For the metadata and the table of writers, which cannot be made smaller. */
#define LEAST_FILE_SIZE_LIMIT (1 * MIB)
/* The session daemon holds a few for each recorded process. */
#define DESCRIPTORS_FOR_PROCESSES 4096

static gboolean fit_descriptor_limit(const struct buffers *buffers, GError **error)
{
	unsigned int needed = buffers_daemon_descriptors(buffers);
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_max < needed)
		return fail_with(error, "LTTng needs %u file descriptors, and 'ulimit -Hn' is %u",
				 needed, (unsigned int)limit.rlim_max);
	/* Not higher than need be: the daemon closes every possible descriptor, one by one. */
	limit.rlim_max = MIN(limit.rlim_max, needed + DESCRIPTORS_FOR_PROCESSES);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return TRUE;
}

static guint64 largest_file(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_FSIZE, &limit);
	return limit.rlim_cur;
}

/* Each ring is a file, and so is each part of a stream. */
static struct buffers plan_buffers(const struct settings *settings, const struct budget *budget,
				   guint64 room)
{
	const unsigned int cpus = get_nprocs_conf();
	const guint64 limit = largest_file();

	if (limit == RLIM_INFINITY)
		return buffers_plan(settings, budget, cpus, room);

	struct buffers buffers =
		buffers_plan(settings, budget, cpus, MIN(room / cpus, limit) * cpus);

	if (!settings->flight_recorder && !settings->relay)
		buffers.part_size = MIN(buffers.part_size ?: limit, limit);
	return buffers;
}

static const char *choose_place_for_rings(guint64 wanted)
{
	guint64 in_memory = files_free_space(SHARED_MEMORY);

	if (in_memory / 2 >= wanted || in_memory >= files_free_space(g_get_tmp_dir()))
		return SHARED_MEMORY;
	return g_get_tmp_dir();
}

gboolean workspace_create(struct workspace *workspace, const struct settings *settings,
			  const struct budget *budget, GError **error)
{
	struct buffers best = plan_buffers(settings, budget, G_MAXUINT64);
	const char *place = choose_place_for_rings(buffers_total_size(&best));
	guint64 room = files_free_space(place);

	workspace->buffers = plan_buffers(settings, budget, room);
	workspace->home_room = MIN(files_free_space(SHARED_MEMORY), largest_file());
	if (largest_file() < LEAST_FILE_SIZE_LIMIT)
		return fail_with(error, "'ulimit -f' allows no file of 1 MiB");
	if (files_free_space(SHARED_MEMORY) < LEAST_SHARED_MEMORY)
		return fail_with(error, SHARED_MEMORY " is full or missing");
	if (buffers_total_size(&workspace->buffers) + LEAST_SHARED_MEMORY > room)
		return fail_with(error, "%s has no room for the trace buffers", place);
	if (!fit_descriptor_limit(&workspace->buffers, error))
		return FALSE;
	return scratch_create(&workspace->home, SHARED_MEMORY, error) &&
	       scratch_create(&workspace->rings, place, error);
}

void workspace_destroy(struct workspace *workspace)
{
	scratch_remove(&workspace->home);
	scratch_remove(&workspace->rings);
}

void workspace_sweep(void)
{
	scratch_sweep(SHARED_MEMORY);
	scratch_sweep(g_get_tmp_dir());
}
