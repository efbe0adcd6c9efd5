/* The few operations on files and folders that GLib lacks. */
#ifndef OFFTRACE_TRACE_FILES_H
#define OFFTRACE_TRACE_FILES_H

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#define KIB ((guint64)1024)
#define MIB (KIB * KIB)

/* A trace holds command lines and names, and may be put in a folder that others can read. */
#define PRIVATE_FILE (S_IRUSR | S_IWUSR)

/* A descriptor, or -1, that is closed at the end of its block. GLib has g_autofd only from 2.76. */
#define auto_fd __attribute__((cleanup(close_if_open))) const int
static inline void close_if_open(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/* The names in `folder` that match a shell pattern, sorted, in an array that frees them. */
GPtrArray *files_named(const char *folder, const char *pattern);

/* The paths of all plain files below `folder`, in an array that frees them. */
GPtrArray *files_below(const char *folder);

/* The bytes in all of those files, or in the one file that `path` is. */
guint64 files_size(const char *path);

/* Removes a file, or a folder with all that it holds. Links are not followed. */
void files_remove(const char *path);

/* Gives all that is below `folder` to this process's user and group. */
void files_take_ownership(const char *folder);

/* Makes the missing folders above `path`, closed to other users. */
gboolean files_make_parents(const char *path);

/* Writes a file so that a reader sees the old one or the new one. `size` is -1 for a string. */
gboolean files_replace(const char *path, const char *bytes, gssize size, GError **error);

/* Copies one file, making the folders above the copy. */
gboolean files_copy(const char *from, const char *to, GError **error);

/* `path`, which is below `from`, at the same place below `to`. The caller frees it. */
char *files_rebase(const char *path, const char *from, const char *to);

/* The room left for an ordinary user on the folder's file system; 0 if there is no such folder. */
guint64 files_free_space(const char *folder);

#endif
