/* The file that describes a CTF trace. Some damage to it would make Babeltrace hang. */
#ifndef OFFTRACE_TRACE_METADATA_H
#define OFFTRACE_TRACE_METADATA_H

#include "src/trace/stream.h"

#define METADATA_NAME "metadata"
/* LTTng writes that file last. This copy is there until it has, in case it never does. */
#define EARLY_METADATA_NAME ".metadata"

enum metadata_kind {
	METADATA_OURS,
	METADATA_NO_EVENTS, /* From LTTng, for a process that never loaded the runtime. */
	METADATA_FOREIGN,
	METADATA_DAMAGED,
};

struct metadata {
	enum metadata_kind kind;
	guint8 uuid[UUID_SIZE]; /* For the first two kinds. */
	gboolean is_ctf_2;
};

struct metadata metadata_check(const char *path);

/* Copies plain CTF 1.8 text, less a last declaration that is cut. Fails if it cannot write. */
gboolean metadata_copy_declarations(const char *from, const char *to);

#endif
