/* What a thread is doing: its construct, and the operations that the construct has under way. */
#ifndef OFFTRACE_MODEL_TRACED_THREAD_H
#define OFFTRACE_MODEL_TRACED_THREAD_H

#include "analysis/model/traced_mapping.h"

enum operation_kind {
	OPERATION_NONE,
	OPERATION_COPY,
	OPERATION_KERNEL,
	OPERATION_ALLOCATE,
	OPERATION_FREE,
	OPERATION_WAIT,
};

/*
 * Something that takes time. On an asynchronous device a copy or kernel finishes at its construct's
 * wait: its start is that of the first queued one plus the device's offset. One whose end the trace
 * lacks is handed on with a duration of 0, unless it is still under way at process_end.
 */
struct operation {
	enum operation_kind kind;
	struct thread *thread;
	struct device *device;
	const struct site *site; /* The construct's. */
	uint64_t issued;	 /* The time of its event. */
	uint64_t start, duration;
	bool is_estimate; /* The device did not time it. */
	bool is_in_part;  /* Of the run that the user asked about. */

	/* Of a copy, an allocation or a release. */
	uint64_t size, host, device_address;
	/* Of a copy. Only `mapping` may be NULL; a wait may have one too. */
	struct mapping *mapping;
	const struct site *variable;
	enum direction direction;
	enum transfer_cause cause;
	/* Of a kernel. Its mappings are the items of thread->construct. */
	const struct entry *kernel;
	uint32_t teams, threads;
	/* Of an allocation or a release. */
	enum memory_kind memory_kind;
	enum memory_purpose purpose;
	/* Of a wait. */
	enum wait_kind wait_kind;
	uint32_t holder;
};

/* One map_create, map_enter, map_exit or map_miss. */
struct item {
	enum event_type event;
	struct mapping *mapping; /* NULL for a miss. */
	const struct site *variable;
	uint64_t host, size;
	uint32_t type;
	enum copy copy;
};

struct construct {
	/*
	 * False between constructs, and where the trace lacks the construct_begin. Then the site
	 * and kernel are the unknown ones, and the device is number -1.
	 */
	bool is_open;
	enum construct_kind kind;
	bool nowait;
	bool has_launched;
	bool is_in_part;
	struct device *device;
	const struct site *site;
	const struct entry *kernel;
	uint64_t begin;
	struct item *items; /* So far, in order. */
	size_t item_count;
	struct operation launch;  /* Between launch_begin and launch_end; else OPERATION_NONE. */
	struct operation *queued; /* On an asynchronous device, and not yet waited for. */
	size_t queued_count;
	struct construct *outer; /* The one whose kernel called this routine, or NULL. */

	/* The model's own. */
	size_t item_capacity, queued_capacity;
	bool has_device_times;
	struct construct *inner;
	unsigned depth;
};

struct thread {
	struct process *process;
	uint32_t tid;
	unsigned index; /* In process->threads. */
	uint64_t last_time;
	uint64_t previous_time;	     /* Of the event before this step's; 0 at the first. */
	struct construct *construct; /* The innermost. Never NULL. */
	struct operation copy, wait; /* Under way, or OPERATION_NONE. */
	bool in_dump;
	enum state_cause dump_cause;

	/* The model's own. */
	uint32_t serial;
	unsigned phase_depth;
	uint64_t last_construct_time, dump_begin;
	struct construct outermost;
};

/* One occurrence of a phase that is open. */
struct phase {
	const char *name;	     /* Equal names have one address. */
	const struct thread *thread; /* The one that began it. */
	uint64_t range;		     /* As in the events. */
	uint64_t begin;
	unsigned depth;	  /* How many others of its thread's it lies in. */
	bool is_first;	  /* Of its name, in the process. */
	bool is_repeated; /* It lies in another of its name. */
};

/* A thread without phases of its own, such as a worker, is in the main thread's. */
bool phase_holds(const struct phase *phase, const struct thread *thread);

/* "target enter data", "omp_target_alloc" */
const char *construct_name(enum construct_kind kind);

#endif
