/*
 * The process that owns a recording. It is apart from the launchers so that the ranks of a node can
 * share it, and so that it completes the trace when they are killed. It ends with the last of them.
 *
 * Requests, and what the answer holds. Each repeats `request`, and may hold `error` instead.
 *   join      the sender will launch a program: `recording`, `keeper`; and if it is active
 *             `home` and `daemon` (a process group)
 *   dump      the processes have dumped their state
 *   leave     `last`, and if so the recording is finished and has `losses`
 *   snapshot  the flight recorder's window is saved, also to the request's `copy` (C-escaped)
 *   await     the recording is still going on; or no answer, once it is finished
 */
#ifndef OFFTRACE_CLI_KEEPER_KEEPER_H
#define OFFTRACE_CLI_KEEPER_KEEPER_H

#include "src/lttng/settings.h"

/* Call it in a new child, with the folder's listening socket. Returns the exit status. */
int keeper_main(int listener, const char *folder, const struct settings *settings);

#endif
