/*
 * The one model of a run that all analyses share. They read it, and write only to their own slots.
 * Everything but a mapping lasts until the analyses are destroyed. Times are nanoseconds since the
 * epoch.
 */
#ifndef OFFTRACE_MODEL_H
#define OFFTRACE_MODEL_H

#include "analysis/model/traced_thread.h"
#include "analysis/report/report.h"
#include "analysis/util/tally.h"
#include "tracepoints/site_sums.h"

enum stop_cause {
	STOP_NONE,
	STOP_TIMEOUT,
	STOP_INTERRUPT, /* Ctrl-C, or another signal sent to the launcher. */
};

/* What one `offtrace run` or `offtrace attach` stored with the trace. */
struct launch {
	const char *host;
	const char *command; /* Quoted as for a shell. */
	uint32_t pid;	     /* Of its child, which may be a wrapper or mpiexec. */
	bool has_ended;	     /* The next two are known. */
	int exit_status, signal;
	enum stop_cause stop;
	uint64_t stop_time, end_time; /* 0 if unknown. */
	bool is_attach;
	bool has_engine_failed; /* That of --check-data=exact, which then ends the program. */

	/* The model's own. */
	const char *recording;
	int32_t rank;
	uint32_t ranks;
	GArray *stopped_pids;
	struct json_t *uses;	    /* Or NULL. */
	struct json_t *engine_pids; /* The processes that `uses` covers, or NULL. */
};

enum ending {
	ENDING_UNKNOWN, /* _exit, exec, a death that nobody saw, or the recording ended first. */
	ENDING_NORMAL,
	ENDING_FATAL_ERROR, /* The runtime aborted it. */
	ENDING_SIGNAL,	    /* It died of process->signal. */
	ENDING_STOPPED,	    /* The launcher stopped it: see launch->stop. */
};

/* Where a thread was when a signal killed its process. */
struct crash {
	const struct thread *thread; /* NULL if the trace does not say. */
	int signal;
	bool is_in_image; /* In code that the host device ran. */
	/* Final at process_end. Each has its callers, and is NULL if unknown. */
	const struct site *statement; /* The innermost of the user's, inside any construct. */
	const struct site *construct; /* The place of the thread's construct. */

	/* The model's own: sites, up to the construct's call and from that on. */
	GPtrArray *inner_frames, *outer_frames;
};

/* What one site did in the whole run, from the launcher: tracepoints/site_sums.h. */
struct whole_sum {
	uint64_t instance;
	enum sum_kind kind;
	int32_t device;
	uint32_t size_class, site, subject;
	uint64_t count, bytes, nanoseconds, least, most;
};

struct process {
	struct run *run;
	unsigned index; /* In run->processes. */
	uint32_t pid;
	uint32_t forked_from;
	int32_t rank; /* Or -1. */
	const char *host, *program;
	const char *label; /* "rank 3", "app (pid 12)", with " on HOST" where there are several. */
	bool checks_data;
	bool is_observed;      /* It ran on its own runtime. */
	uint32_t requirements; /* In effect now. */
	uint64_t first_time, last_time;
	uint64_t end_time; /* Of process_end, or 0. */

	/* What the trace cannot know: ask process_is_whole_since() too. */
	bool has_start;		   /* It holds the process_start. */
	bool has_folded_exit_dump; /* Only what that lists counts: see mapping_alike. */
	enum event_level level;	   /* The most frequent events that the recording enabled. */

	/* Final at process_end. */
	enum ending ending;
	int signal;
	bool signal_is_inferred;     /* From the exit status of a wrapper, such as a shell's 139. */
	bool signal_is_doubtful;     /* That status may as well be the code of an MPI_Abort. */
	const struct launch *launch; /* NULL for a recording by plain LTTng. */
	struct crash crash;
	int exit_status; /* Or -1. */
	GPtrArray *sums; /* Of struct whole_sum, where they know more than the trace; else NULL. */

	GPtrArray *threads; /* In order of appearance, as are the next four. */
	GPtrArray *libraries, *images, *entries, *devices;
	GQueue mappings;    /* The live ones, oldest first. */
	struct tally units; /* Of struct unit. */
	GArray *phases;	    /* The open ones, oldest first. */

	/* The model's own. */
	uint64_t instance;
	uint64_t whole_since;
	struct totals totals; /* Of its launches, mappings and copies. */
	struct id_map phases_seen;
	struct tally sightings, timed_sites;
	bool is_replaced, is_counted, lacks_debug_info;
	struct recording *recording;
	struct id_map threads_by_id, sites_by_id, libraries_by_id, images_by_id, entries_by_id,
		devices_by_id, alike_by_id, sites_by_kernel;
	GHashTable *mappings_by_id; /* A set, as each begins with its id. */
	uint32_t own_site_count;
	GHashTable *sites_by_stack; /* Or NULL. */
	struct array_names *labels; /* Or NULL. */
	struct site *unknown_site;
	struct entry *unknown_entry;
	struct image *unknown_image;
	struct device *unknown_device;
};

/*
 * Whether the trace holds every event that the process has made, at its level, from `time` until
 * now; 0 asks from its start. A finding that rests on something not having happened must ask. It
 * is false across lost events, before a late start, and until the last CPU's ring has begun.
 */
bool process_is_whole_since(const struct process *process, uint64_t time);

/* The same for the lifecycle events alone, which often outlast the others in a flight recorder. */
bool process_lifecycle_is_whole_since(const struct process *process, uint64_t time);

bool process_is_in_construct(const struct process *process);

struct slot_sizes {
	size_t process, thread, mapping, site;
};

struct run {
	uint64_t start, now; /* The times of the first event and of the latest. */
	GPtrArray *processes;
	GPtrArray *launches;
	struct totals totals; /* Until the end, only of the events and the processes. */
	bool is_in_part; /* The latest step is in the part of the run that the user asked about. */
	struct model *model; /* The rest, which is the model's own. */
};

/* A copy that lasts as long as the run. Equal strings get the same address. */
const char *run_intern(const struct run *run, const char *string);

/* Where an analysis's bytes are, beside each object. */
struct slot {
	uint32_t process, thread, mapping, site;
};

static inline void *process_slot(const struct process *process, struct slot slot)
{
	return (char *)process + slot.process;
}

static inline void *thread_slot(const struct thread *thread, struct slot slot)
{
	return (char *)thread + slot.thread;
}

static inline void *mapping_slot(const struct mapping *mapping, struct slot slot)
{
	return (char *)mapping + slot.mapping;
}

static inline void *site_slot(const struct site *site, struct slot slot)
{
	return (char *)site + slot.site;
}

#endif
