#ifndef OFFTRACE_MARK_H
#define OFFTRACE_MARK_H

#include <stdio.h>
#include <stdlib.h>

/* Starts a named section in the fake driver's log. */
static inline void mark(const char *name)
{
	FILE *log = fopen(getenv("FAKE_CUDA_LOG"), "a");

	fprintf(log, "{\"mark\": \"%s\"}\n", name);
	fclose(log);
}

#endif
