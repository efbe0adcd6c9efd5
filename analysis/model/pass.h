/* One pass over a trace: events go in, in the order of their times, and a report comes out. */
#ifndef OFFTRACE_MODEL_PASS_H
#define OFFTRACE_MODEL_PASS_H

#include "analysis/model/analysis.h"
#include "analysis/model/coverage.h"
#include "analysis/model/side_info.h"

/* `analyses` ends in NULL. The run takes `info`; the options must outlive it. */
struct run *run_new(const struct analysis *const *analyses, const struct options *options,
		    struct side_info *info);
void run_free(struct run *run);

/* `path` is that of one of its files, which leads to its side file; or NULL. The run owns the
 * result. */
struct recording *run_add_recording(struct run *run, const char *host, const char *path);

/* Every enumeration in the event has a value that this version knows, and no string is NULL. */
void run_take_event(struct run *run, struct recording *recording, uint64_t time,
		    const struct event *event);

/* Says, in a whole sentence, that events are missing in a way that no recording can place. */
void run_add_damage(struct run *run, const char *sentence);

/* Call it once. The caller owns the report, which outlives the run. */
struct report *run_finish(struct run *run);

/* The same in two steps, between which other hosts' reports can be added. */
struct report *run_draft(struct run *run);
void report_conclude(struct report *report, const struct analysis *const *analyses);

#endif
