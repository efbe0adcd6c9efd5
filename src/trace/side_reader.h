/* Finds, opens and checks the side files of a trace, for those who read it. */
#ifndef OFFTRACE_TRACE_SIDE_READER_H
#define OFFTRACE_TRACE_SIDE_READER_H

#include "src/trace/side_file.h"

/* `name` has no suffix. Both arguments last for the call. */
typedef void side_file_visitor(void *context, const char *name, const json_t *side_file);

/*
 * Visits the side files of a trace folder, or of a folder of them, and adds a new sentence to
 * `damage` for each that is not JSON. Fails for one that is unreadable or of a newer format.
 */
gboolean side_reader_visit(const char *folder, side_file_visitor *visit, void *context,
			   GPtrArray *damage, GError **error);

/* The trace folder that holds a stream's file, or NULL. The caller frees it. */
char *side_reader_find_folder(const char *stream_path);

#endif
