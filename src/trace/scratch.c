#include "src/trace/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"
#include "src/util/for_each.h"

#define ATTEMPTS 10

/* With the host, because a lock on a shared disk may not reach the others. */
static char *make_name(const char *end)
{
	return g_strdup_printf("offtrace-scratch-%08x-%s", g_str_hash(g_get_host_name()), end);
}

/* Returns the descriptor that holds the lock, or -1 if the folder is in use, gone or another's. */
static int lock_folder(const char *path)
{
	const int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat folder;

	if (fd < 0)
		return -1;
	if (flock(fd, LOCK_EX | LOCK_NB) == 0 && stat(path, &folder) == 0 &&
	    folder.st_uid == getuid())
		return fd;
	close(fd);
	return -1;
}

gboolean scratch_create(struct scratch *scratch, const char *parent, GError **error)
{
	g_autofree char *base = g_canonicalize_filename(parent, NULL);
	g_autofree char *name = make_name("XXXXXX");

	/* A sweep may take a folder before its lock is on. */
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		g_autofree char *path = g_build_filename(base, name, NULL);

		if (!g_mkdtemp(path))
			break;
		scratch->lock = lock_folder(path);
		if (scratch->lock >= 0) {
			scratch->path = g_steal_pointer(&path);
			return TRUE;
		}
		const int cause = errno;

		rmdir(path);
		errno = cause;
	}
	return fail_with(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
}

void scratch_remove(struct scratch *scratch)
{
	if (!scratch->path)
		return;
	files_remove(scratch->path);
	close(scratch->lock);
	g_clear_pointer(&scratch->path, g_free);
}

void scratch_sweep(const char *parent)
{
	g_autofree char *pattern = make_name("*");
	g_autoptr(GPtrArray) names = files_named(parent, pattern);

	FOR_EACH(const char, name, names) {
		struct scratch left = {g_build_filename(parent, name, NULL), -1};

		left.lock = lock_folder(left.path);
		if (left.lock >= 0)
			scratch_remove(&left);
		g_free(left.path);
	}
}
