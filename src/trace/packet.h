/* How LTTng-UST begins each packet of a stream file. */
#ifndef OFFTRACE_TRACE_PACKET_H
#define OFFTRACE_TRACE_PACKET_H

#include <glib.h>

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

#endif
