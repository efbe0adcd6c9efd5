/* A stand-in for a CTF trace that Babeltrace would refuse: links to what is whole, and copies. */
#ifndef OFFTRACE_TRACE_VIEW_H
#define OFFTRACE_TRACE_VIEW_H

#include "src/trace/scratch.h"
#include "src/trace/stream.h"

struct stream_file {
	char *name;
	struct stream stream;
};

/* For g_array_set_clear_func. */
void stream_file_clear(void *file);

/*
 * Returns a new folder in `scratch`, which is created if need be, with the file `metadata` and the
 * readable packets of each struct stream_file. Its path, which the caller frees, ends as `trace`.
 */
char *view_make(struct scratch *scratch, const char *trace, const char *metadata,
		const GArray *streams, GError **error);

#endif
