/* Finds the CTF traces in a folder, and makes what is damaged readable without touching it. */
#ifndef OFFTRACE_TRACE_SURVEY_H
#define OFFTRACE_TRACE_SURVEY_H

#include <stdbool.h>
#include <stdint.h>

#include "src/trace/scratch.h"

struct survey {
	const char *only; /* If its user sets this: the name of the one recording to look at. */
	char *path;
	/* For each trace, by its UUID, a GPtrArray of the folders that hold its parts. */
	GHashTable *traces;
	GPtrArray *damage; /* Whole sentences. */
	uint64_t packets;
	bool has_ctf_2;

	bool has_side_files, has_undescribed_trace;
	char *foreign_metadata;
	struct scratch scratch; /* Holds repaired views of traces. */
};

/* `survey` starts as zeros, and must be closed whatever the result. */
bool survey_open(struct survey *survey, const char *path, GError **error);
void survey_close(struct survey *survey);

#endif
