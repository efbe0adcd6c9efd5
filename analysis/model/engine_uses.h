/* The uses of labelled bytes that --check-data=exact has stored with a launch. */
#ifndef OFFTRACE_MODEL_ENGINE_USES_H
#define OFFTRACE_MODEL_ENGINE_USES_H

#include "analysis/model/model.h"

enum use_kind {
	USE_VALUE,   /* It decided a branch or formed an address. */
	USE_EXIT,    /* It is the exit status. */
	USE_WRITTEN, /* A system call read it. */
	USE_SENT,    /* It was given to MPI or to an output function. */
	USE_READ,    /* A fenced byte was read. That may be harmless. */
};

struct use {
	uint32_t label;
	enum use_kind kind;
	uint64_t count;
	const struct site *site; /* The unknown one if no code of the user's was on the stack. */
	bool is_in_kernel, is_in_mpi;
	bool is_after_write; /* A fence of that label had been written to. */
};

/* Those of a process that has ended, in the order of their first occasions. The caller owns it. */
GArray *process_engine_uses(struct process *process);

/* Whether the engine's output for it is gone, as after an exec. */
bool process_lost_engine_uses(const struct process *process);

#endif
