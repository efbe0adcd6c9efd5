/* What the launcher's side files say: doc/trace-format.md. */
#ifndef OFFTRACE_MODEL_SIDE_INFO_H
#define OFFTRACE_MODEL_SIDE_INFO_H

#include <jansson.h>

#include "analysis/model/model.h"

struct recording_info {
	const char *name, *host;
	const char *relay; /* Or empty. */
	bool has_wrapped;
	GArray *sums;	/* Of struct whole_sum. */
	bool has_holes; /* Events may be missing anywhere, not only after a clean end. */
};

struct code_frame {
	const char *file, *function;
	uint32_t line, column;
};

struct code_place {
	struct code_frame own;
	bool was_rebuilt;      /* Its binary had been replaced when the launcher looked. */
	GPtrArray *parameters; /* The names of a Fortran kernel's that is launched there. */
	size_t frame_count;
	struct code_frame frames[]; /* Innermost first, where calls were inlined; else none. */
};

struct side_info {
	GPtrArray *launches, *recordings;
	GPtrArray *losses; /* Whole sentences. */
	GHashTable *places, *labels;
	bool is_share;		/* These are the files of one recording among others. */
	bool has_several_hosts; /* In the whole job. */
	GStringChunk *strings;
};

struct side_info *side_info_new(void);
void side_info_free(struct side_info *info);

/* Takes in one file's content. */
void side_info_add(void *info, const char *name, const json_t *root);

/* After the last of those. */
void side_info_sort(struct side_info *info);

/* Takes in the files of a trace folder, or of a folder of them. */
bool side_info_load(struct side_info *info, const char *folder, GError **error);

/* Each returns NULL for what the launcher did not store. */
const struct recording_info *side_info_recording(const struct side_info *info,
						 const char *stream_path);
const struct code_place *side_info_place(const struct side_info *info,
					 const struct event_site *site);
/* The first name that a mapping was given after its creation. */
const char *side_info_label(const struct side_info *info, const struct recording_info *recording,
			    const struct mapping *mapping);

#endif
