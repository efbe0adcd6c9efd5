/* Reads a job's hosts apart, in parallel or from their stored results, and adds those up. */
#ifndef OFFTRACE_CLI_READ_HOST_RESULTS_H
#define OFFTRACE_CLI_READ_HOST_RESULTS_H

#include "analysis/request.h"
#include "src/trace/shares.h"

/*
 * For a prepared request. NULL where the trace must be read in one pass instead: it has one host,
 * the request needs all events in order, or a host has trouble, which that pass will name.
 */
struct report *host_results_merge(const struct request *request, const char *folder);

/* Stores, beside each recording of this host or of all, its result. Says what goes wrong. */
bool host_results_store(const struct request *request, const char *folder, bool is_for_all);

#endif
