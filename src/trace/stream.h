/* A stream file of a CTF trace, as a row of LTTng-UST's packets. */
#ifndef OFFTRACE_TRACE_STREAM_H
#define OFFTRACE_TRACE_STREAM_H

#include <limits.h>

#include "src/trace/packet.h"

#define UUID_SIZE 16

/* What a file holds of packets that Babeltrace would accept. */
struct stream {
	GArray *headers;	/* Of the whole packets with which it begins. */
	guint64 size;		/* Of the file. */
	guint64 whole_size;	/* Of those packets. */
	guint64 cut_size;	/* Of a packet after those, cut short but with its header; or 0. */
	guint8 uuid[UUID_SIZE]; /* Of its trace, if it begins as a stream does; or zeros. */
	int error;		/* The errno of a file that cannot be opened, or 0. */
};

struct stream stream_read(const char *path);
void stream_clear(struct stream *stream);
#define auto_stream __attribute__((cleanup(stream_clear))) struct stream

static inline const struct packet_header *stream_header(const struct stream *stream, guint index)
{
	return &g_array_index(stream->headers, struct packet_header, index);
}

/* Whether the index, if there is one, lists what the stream has: less, the same, or more. */
int stream_compare_index(const struct stream *stream, const char *index_path);

/* Writes what can be read of a damaged stream to a new file. */
gboolean stream_copy_readable(const struct stream *stream, const char *path, const char *copy_path,
			      GError **error);

/* Adds a whole packet with its padding, or nothing, making the file if need be. */
gboolean stream_append(const char *path, const GByteArray *packet);

/* Makes the packets' counts of discarded events rise within these bounds. Returns the last. */
guint64 stream_bound_discards(const char *path, guint64 least, guint64 most);

#endif
