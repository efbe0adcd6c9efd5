/* The LTTng provider's place in the process. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_RECORDER_H
#define OFFTRACE_RUNTIME_OBSERVERS_RECORDER_H

#include "src/runtime/registry/registry.h"
#include "tracepoints/provider.h"

/*
 * Loads the provider; threads may call it together. Where LTTng-UST is not installed, or would take
 * too much of what the process's limits allow, the program runs unrecorded.
 */
void recorder_load(void);

/* Sends the events to the provider, if one was loaded. It does not call the loader. */
void recorder_connect(const struct provider_hooks *hooks);

/* NULL unless one is connected. */
const struct provider *recorder_provider(void);

/* False in a child whose limits leave too little room: LTTng must not get through to its daemon. */
bool recorder_may_connect(void);

/* The program has taken one of LTTng's descriptors for itself. */
void recorder_report_disconnection(void);

/* Joins the table of writers that `offtrace attach` has made for this process, if it has. */
void recorder_notice_attach(void);

/* How many mappings a state dump may list one by one; 0 for any number. */
uint64_t recorder_dump_limit(void);

/* Sees to it that this library's destructors are recorded at exit. */
void recorder_cover_destructors(const struct library *library);

void recorder_at_fork(enum fork_stage stage);

#endif
