/*
 * The processor's watchpoints, each on one byte in every thread. A thread's first access is noted
 * and sends it SIGURG, and its later ones cost nothing. The caller keeps its calls apart.
 */
#ifndef OFFTRACE_CHECK_WATCHPOINTS_H
#define OFFTRACE_CHECK_WATCHPOINTS_H

#include "src/check/traps/instruction.h"

#define WATCHPOINT_COUNT 4

/* Nothing tells a read from a write but the instruction. */
struct watchpoint_hit {
	uintptr_t address; /* 0 for none. */
	uint64_t time;
	uint32_t thread;
	bool is_unsure; /* A thread that started earlier is not watched. */
	struct registers registers;
};

enum watchpoints_state {
	WATCHPOINTS_READY,
	WATCHPOINTS_RESET, /* There are new threads, so all were cleared. They are ready. */
	WATCHPOINTS_REFUSED,
	WATCHPOINTS_TOO_MANY_THREADS,
};

/* Before any is set. */
enum watchpoints_state watchpoints_prepare(void);

bool watchpoint_set(unsigned number, uintptr_t address);
void watchpoint_clear(unsigned number);

/* Gives each watchpoint's earliest hit since the last call. */
void watchpoints_collect(struct watchpoint_hit hits[WATCHPOINT_COUNT]);

/* Gives the processor's watchpoints back, which watchpoint_clear does not. */
void watchpoints_release(void);

/*
 * Takes a free one to count the calls of a function by this thread alone. The result is -1, or a
 * descriptor for the second, which closes it. These two need not be kept apart from the rest.
 */
int watchpoint_count_calls(uintptr_t function);
uint64_t watchpoint_end_count(int descriptor);

/* In the child of a fork. */
void watchpoints_forget(void);

#endif
