/* Checks of LTTng's files, for the damage that makes Babeltrace refuse a whole trace, or hang. */
#ifndef OFFTRACE_CLI_READ_CTF_FILES_H
#define OFFTRACE_CLI_READ_CTF_FILES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define UUID_SIZE 16

enum metadata_kind {
	METADATA_OURS,
	METADATA_NO_EVENTS, /* From LTTng, for a process that never loaded the runtime. */
	METADATA_FOREIGN,
	METADATA_DAMAGED,
};

/* Sets `uuid` for the first two kinds. */
enum metadata_kind metadata_check(const char *path, uint8_t *uuid);

struct stream_check {
	bool is_stream; /* It begins as a stream of that trace does. */
	uint64_t size, packets;
	uint64_t whole_size; /* Of the whole packets at its start. */
	uint64_t cut_size;   /* Of a packet after those, cut short but with its header; or 0. */
};

struct stream_check stream_check(const char *path, const uint8_t *uuid);

/* Whether the index, if there is one, lists what the stream has: less, the same, or more. */
int stream_compare_index(const char *index_path, const struct stream_check *check);

/* Writes what can be read of a damaged stream to a new file. */
bool stream_salvage(const char *path, const struct stream_check *check, const char *copy_path,
		    GError **error);

#endif
