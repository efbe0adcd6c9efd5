/* Turns Babeltrace's messages into a run's recordings, gaps and events, and at last a report. */
#ifndef OFFTRACE_DECODE_READER_H
#define OFFTRACE_DECODE_READER_H

#include "analysis/decode/merge.h"
#include "analysis/model/pass.h"

struct reader {
	/* Its user sets these, which must outlive it. The first two may not be NULL. */
	const struct analysis *const *analyses; /* Up to a NULL. */
	const struct options *options;
	const char *folder;	 /* Of the side files. Without it, the first stream's path tells. */
	const GPtrArray *damage; /* Sentences on what is known to be missing. */
	struct side_info *share; /* For one host's recording, its side files, which this takes. */
	/* Called as the reading goes on, and with UINT64_MAX at its end. */
	void (*show_progress)(void *context, uint64_t packets);
	void *context;

	struct report *report; /* Once all is read; a share is not concluded. Its user frees it. */

	/* The rest is its own, and starts as zeros. */
	struct merge *merge;
	struct run *run; /* NULL until reader_start. */
	uint64_t packets;
	struct id_map sources_by_trace, sources_by_stream, decoders_by_class;
};

/* Makes the run, unless the first stream has. `stream_path` may be NULL. */
bool reader_start(struct reader *reader, const char *stream_path, GError **error);

/* Fails for a trace of a newer format. */
bool reader_take(struct reader *reader, const bt_message *message, uint64_t time, GError **error);

void reader_clear(struct reader *reader);

#endif
