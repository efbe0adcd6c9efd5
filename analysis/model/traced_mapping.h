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

/* A report may hold millions, so it is kept small. */
struct mapping {
	uint64_t id;
	struct process *process;
	struct device *device;
	/*
	 * None of these is NULL. A global has its entry and image, and neither site nor variable.
	 */
	const struct site *variable;
	const struct site *site; /* The construct that made it. */
	const struct entry *entry;
	const struct image *image;
	const char *phase; /* The innermost one in which it began, or NULL. */
	uint64_t host, size, device_address;
	uint64_t begin; /* A time. */
	uint32_t type;	/* Of the item that made it. */
	uint32_t count, hold;
	enum mapping_kind kind : 8;
	enum mapping_fate fate : 2;
	enum construct_kind end_construct : 8; /* The kind of the one that deleted it. */
	/*
	 * The trace holds its creation. If not, `begin` is its first mention; and unless a state
	 * dump described it, its range is only that of the item that mentioned it.
	 */
	bool has_creation : 1;
	bool is_inherited : 1; /* From the parent, by fork. */
	bool is_listed_at_exit : 1;
	bool is_in_part : 1; /* It began in the part of the run that the user asked about. */
	bool is_suspect : 1; /* A finding about a step may name it as its first mapping. */
	bool has_ended : 1;  /* The model's own, as are the next three. */
	unsigned references;
	uint32_t counted_in; /* The number of its device's stretch, or 0. */
	const char *label;   /* Or NULL. */
	union {
		/* While its fate is FATE_LIVE, and it has not ended. */
		struct {
			GList link;
			uint64_t
				last_listed; /* The time at which a state dump last had it, or 0. */
		};
		/* After that. */
		struct {
			uint64_t end;
			const struct site
				*end_site; /* The construct that deleted it. Never NULL. */
			const struct thread *ending_thread;
		};
	};
};

/* How many more a folded dump let a live one stand for, and their bytes; 0 if each is known. */
struct alike {
	uint64_t count, size;
};

struct alike mapping_alike(const struct mapping *mapping);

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
