/* The mappings that are live in a process. */
#ifndef OFFTRACE_MODEL_TRACED_MAPPING_H
#define OFFTRACE_MODEL_TRACED_MAPPING_H

#include <glib.h>

#include "analysis/model/traced_names.h"

enum mapping_fate {
	FATE_LIVE, /* At mapping_end: it was live at the process's last event. */
	FATE_DELETED,
	FATE_UNLOADED, /* A global, with its image. */
	FATE_UNSEEN,   /* It ended where the trace has no events. */
};

struct mapping {
	uint64_t id;
	struct process *process;
	struct device *device;
	enum mapping_kind kind;
	enum mapping_fate fate;
	/* None of these is NULL. A global has its entry and image, and neither site nor variable.
	 */
	const struct site *variable;
	const struct site *site;     /* The construct that made it. */
	const struct site *end_site; /* The one that deleted it. */
	const struct entry *entry;
	const struct image *image;
	enum construct_kind end_construct; /* The kind of the one that deleted it. */
	uint64_t host, size, device_address;
	uint32_t type; /* Of the item that made it. */
	uint32_t count, hold;
	uint64_t begin, end; /* Times. */
	/*
	 * The trace holds its creation. If not, `begin` is its first mention; and unless a state
	 * dump described it, its range is only that of the item that mentioned it.
	 */
	bool has_creation;
	bool is_inherited;    /* From the parent, by fork. */
	uint64_t last_listed; /* The time at which a state dump last had it, or 0. */
	bool is_listed_at_exit;
	bool is_in_part;   /* It began in the part of the run that the user asked about. */
	bool is_suspect;   /* A finding about a step may name it as its first mapping. */
	const char *phase; /* The innermost one in which it began, or NULL. */
	/* How many more a folded dump let it stand for, and their bytes; 0 if each is known. */
	uint64_t alike, alike_size;

	/* The model's own. */
	const char *label; /* Or NULL. */
	unsigned references;
	uint32_t counted_in; /* The number of its device's stretch, or 0. */
	bool has_ended;
	const struct thread *ending_thread;
	GList link;
};

/* Keeps the struct and its slots in memory beyond mapping_end, until mapping_unref. */
struct mapping *mapping_ref(struct mapping *mapping);
void mapping_unref(struct mapping *mapping);

/* The variable, the global's name, or UNNAMED. */
const char *mapping_name(const struct mapping *mapping);

/* Whether the trace holds every event on it so far, from its creation. */
bool mapping_is_whole(const struct mapping *mapping);

/* NULL unless it is live. */
struct mapping *process_mapping(const struct process *process, uint64_t id);

/* Whether two ranges share a byte. It holds where their ends would overflow. */
static inline bool ranges_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size)
{
	return a <= b ? b - a < a_size && b_size : a - b < b_size && a_size;
}

#endif
