#include "src/trace/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "src/trace/failure.h"

/* Visits each folder after what it holds. */
static void walk(const char *root, void (*visit)(const FTSENT *entry, void *data), void *data)
{
	char *roots[] = {(char *)root, NULL};
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_info != FTS_D)
			visit(entry, data);
	fts_close(tree);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *files_named(const char *folder, const char *pattern)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (!fnmatch(pattern, name, FNM_PERIOD))
			g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, compare_names);
	return names;
}

static void add_path(const FTSENT *entry, void *paths)
{
	if (entry->fts_info == FTS_F)
		g_ptr_array_add(paths, g_strdup(entry->fts_path));
}

GPtrArray *files_below(const char *folder)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	walk(folder, add_path, paths);
	return paths;
}

static void add_size(const FTSENT *entry, void *total)
{
	if (entry->fts_info == FTS_F)
		*(guint64 *)total += entry->fts_statp->st_size;
}

guint64 files_size(const char *path)
{
	guint64 total = 0;

	walk(path, add_size, &total);
	return total;
}

static void remove_entry(const FTSENT *entry, G_GNUC_UNUSED void *data)
{
	(void)remove(entry->fts_path);
}

void files_remove(const char *path)
{
	walk(path, remove_entry, NULL);
}

static void own_entry(const FTSENT *entry, G_GNUC_UNUSED void *data)
{
	if (entry->fts_info != FTS_NS && entry->fts_statp->st_uid != getuid())
		(void)!lchown(entry->fts_path, getuid(), getgid());
}

void files_take_ownership(const char *folder)
{
	walk(folder, own_entry, NULL);
}

gboolean files_make_parents(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);

	return g_mkdir_with_parents(parent, S_IRWXU) == 0;
}

gboolean files_copy(const char *from, const char *to, GError **error)
{
	g_autofree char *bytes = NULL;
	gsize size;

	files_make_parents(to);
	return g_file_get_contents(from, &bytes, &size, error) &&
	       files_replace(to, bytes, size, error);
}

gboolean files_replace(const char *path, const char *bytes, gssize size, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *draft = g_strdup_printf("%s/.%s", folder, name);

	/* GLib's own atomic replacement waits for the disk, and shows readers a stray file. */
	if (!g_file_set_contents_full(draft, bytes, size, G_FILE_SET_CONTENTS_NONE, PRIVATE_FILE,
				      error)) {
		unlink(draft);
		return FALSE;
	}
	return rename(draft, path) == 0 ||
	       fail_with(error, "cannot replace '%s': %s", path, g_strerror(errno));
}

char *files_rebase(const char *path, const char *from, const char *to)
{
	return g_build_filename(to, path + strlen(from), NULL);
}

guint64 files_free_space(const char *folder)
{
	struct statvfs disk;

	if (statvfs(folder, &disk))
		return 0;
	/* A file system without a limit counts no blocks at all. */
	return disk.f_blocks ? (guint64)disk.f_bavail * disk.f_frsize : G_MAXUINT64;
}
