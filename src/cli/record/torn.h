/*
 * A writer that dies inside an event leaves a hole in its packet, and LTTng gives up all that
 * other threads wrote after it. This finds the holes, and keeps the finished events around them.
 */
#ifndef OFFTRACE_CLI_RECORD_TORN_H
#define OFFTRACE_CLI_RECORD_TORN_H

#include "src/cli/record/ring.h"
#include "src/cli/record/stream.h"

/*
 * Appends the finished events from the packet's first hole on. `metadata` is the trace's, as text,
 * and `header` has the packet's times. Returns FALSE if a finished event may have been left out.
 */
gboolean torn_packet_recover(const struct ring_packet *packet, const struct packet_header *header,
			     const char *metadata, GByteArray *events);

#endif
