/* Finds the CTF traces in a folder, and makes what is damaged readable without touching it. */
#ifndef OFFTRACE_CLI_READ_FOLDER_H
#define OFFTRACE_CLI_READ_FOLDER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct trace_folder {
	char *path;
	/* For each trace, by its UUID, a GPtrArray of the folders that hold its parts. */
	GHashTable *traces;
	GPtrArray *damage; /* Whole sentences. */
	uint64_t packets;

	bool has_facts;
	char *foreign_metadata;
	char *scratch; /* Holds repaired views of traces; or NULL. */
};

/* `folder` starts as zeros, and must be closed whatever the result. */
bool trace_folder_open(struct trace_folder *folder, const char *path, GError **error);
void trace_folder_close(struct trace_folder *folder);

#endif
