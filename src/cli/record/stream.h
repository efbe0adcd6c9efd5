/* A stream file of a CTF trace, as a row of LTTng-UST's packets. */
#ifndef OFFTRACE_CLI_RECORD_STREAM_H
#define OFFTRACE_CLI_RECORD_STREAM_H

#include <glib.h>
#include <limits.h>

#define PACKET_MAGIC 0xC1FC1FC1

/* As the metadata of a 64-bit trace declares it. Sizes are in bits, times in clock cycles. */
struct __attribute__((packed)) packet_header {
	guint32 magic;
	guint8 trace_uuid[16];
	guint32 stream_class;
	guint64 stream;
	guint64 begin_time;
	guint64 end_time;
	guint64 content_size;
	guint64 packet_size;
	guint64 sequence;
	guint64 discarded; /* Events, since the stream began. */
	guint32 cpu;
};

/* The headers of the whole packets with which the file begins; none if there is no such file. */
GArray *stream_read_headers(const char *path);

/* Cuts the file after the first `count` of its `headers`. */
void stream_keep(const char *path, const GArray *headers, unsigned int count);

/* Adds a whole packet or nothing, making the file if need be. `header` gets its sizes here. */
gboolean stream_append(const char *path, struct packet_header header, const GByteArray *events);

#endif
