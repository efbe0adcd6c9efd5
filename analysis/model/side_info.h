/* What the launcher stored beside the CTF traces: doc/trace-format.md. */
#ifndef OFFTRACE_MODEL_SIDE_INFO_H
#define OFFTRACE_MODEL_SIDE_INFO_H

#include <jansson.h>

#include "analysis/model/model.h"

struct recording_facts {
	const char *name, *host;
	const char *relay; /* Or empty. */
	bool has_wrapped;
	bool has_holes; /* Events may be missing anywhere, not only after a clean end. */
};

struct code_place {
	const char *file, *function;
	uint32_t line, column;
	bool was_rebuilt; /* Its binary had been replaced when the launcher looked. */
};

struct facts {
	GPtrArray *launches, *recordings;
	GPtrArray *losses; /* Whole sentences. */
	GHashTable *places;
	GStringChunk *strings;
};

struct facts *facts_new(void);
void facts_free(struct facts *facts);

/* Takes in one file's content. Fails for a newer format. */
bool facts_add(struct facts *facts, const char *name, const json_t *root, GError **error);

/* Takes in the files of a trace folder, or of a folder of them. */
bool facts_load(struct facts *facts, const char *folder, GError **error);

/* The trace folder that holds a stream's file, or NULL. The caller frees it. */
char *facts_find_folder(const char *stream_path);

/* Each returns NULL for what the launcher did not store. */
const struct recording_facts *facts_recording(const struct facts *facts, const char *stream_path);
const struct code_place *facts_place(const struct facts *facts, const struct event_site *site);

#endif
