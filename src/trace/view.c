#include "src/trace/view.h"

#include <errno.h>
#include <unistd.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"
#include "src/trace/metadata.h"
#include "src/util/for_each.h"

void stream_file_clear(void *file)
{
	g_free(((struct stream_file *)file)->name);
	stream_clear(&((struct stream_file *)file)->stream);
}

static gboolean link_into(const char *view, const char *name, const char *target, GError **error)
{
	g_autofree char *link = g_build_filename(view, name, NULL);

	return symlink(target, link) == 0 ||
	       fail_with(error, "cannot make %s: %s; set TMPDIR to a writable folder", link,
			 g_strerror(errno));
}

static gboolean add_stream(const char *view, const char *trace, const struct stream_file *file,
			   GError **error)
{
	g_autofree char *path = g_build_filename(trace, file->name, NULL);
	g_autofree char *copy = g_build_filename(view, file->name, NULL);

	if (!file->stream.whole_size && !file->stream.cut_size)
		return TRUE;
	if (file->stream.whole_size == file->stream.size)
		return link_into(view, file->name, path, error);
	return stream_copy_readable(&file->stream, path, copy, error);
}

char *view_make(struct scratch *scratch, const char *trace, const char *metadata,
		const GArray *streams, GError **error)
{
	if (!scratch->path) {
		scratch_sweep(g_get_tmp_dir());
		if (!scratch_create(scratch, g_get_tmp_dir(), error))
			return NULL;
	}

	g_autofree char *view = g_build_filename(scratch->path, trace, NULL);

	g_mkdir_with_parents(view, S_IRWXU);
	if (!link_into(view, METADATA_NAME, metadata, error))
		return NULL;
	FOR_EACH_ITEM(const struct stream_file, file, streams)
		if (!add_stream(view, trace, file, error))
			return NULL;
	return g_steal_pointer(&view);
}
