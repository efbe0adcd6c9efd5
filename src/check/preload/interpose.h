/* What the parts of the preloaded library share. */
#ifndef OFFTRACE_CHECK_INTERPOSE_H
#define OFFTRACE_CHECK_INTERPOSE_H

#include <stdatomic.h>

#include "src/check/preload/preload.h"

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* NULL until the checks have started, and so in every shell. */
extern const struct preload_listener *_Atomic listener;

/* The function that ours stands before, also in a library that was opened privately. */
void *find_next(void *_Atomic *found, const char *name);

/* A call of it with a type of the caller's choice. */
#define NEXT(type, name) \
	({ \
		static void *_Atomic found; \
		(__typeof__(type) *)(atomic_load(&found) ?: find_next(&found, name)); \
	})

#endif
