/* A stream file of a CTF trace, as a row of LTTng-UST's packets. */
#ifndef OFFTRACE_CLI_RECORD_STREAM_H
#define OFFTRACE_CLI_RECORD_STREAM_H

#include <glib.h>
#include <limits.h>

#include "src/cli/packet.h"

/* The headers of the whole packets with which the file begins; none if there is no such file. */
GArray *stream_read_headers(const char *path);

/* Cuts the file after the first `count` of its `headers`. */
void stream_keep(const char *path, const GArray *headers, unsigned int count);

/* Adds a whole packet or nothing, making the file if need be. `header` gets its sizes here. */
gboolean stream_append(const char *path, struct packet_header header, const GByteArray *events);

#endif
