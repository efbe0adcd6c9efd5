/* Turns Babeltrace's messages into a run's recordings, gaps and events. */
#ifndef OFFTRACE_DECODE_READER_H
#define OFFTRACE_DECODE_READER_H

#include "analysis/model/pass.h"
#include "analysis/plugin/parameters.h"

/* All zeros but `settings` at first. */
struct reader {
	const struct settings *settings;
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
