/* The JSON files of a trace folder, which doc/trace-format.md describes. */
#ifndef OFFTRACE_TRACE_SIDE_FILE_H
#define OFFTRACE_TRACE_SIDE_FILE_H

#include <glib.h>
#include <jansson.h>

#define SIDE_FILE_VERSION 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The keys that every file has. The caller owns the result. */
json_t *side_file_new(const char *kind);

/* A new JSON string, in which bytes that are not UTF-8 are replaced; null for NULL. */
json_t *side_text(const char *text);

/* The string under `key`, or "". It belongs to `side_file`. */
const char *side_get_text(const json_t *side_file, const char *key);

/* A new number: nanoseconds since 1970. */
json_t *side_now(void);

/* Adds to the list `losses`, unless that has the cause already. Returns the list's entry. */
json_t *side_add_loss(json_t *side_file, const char *cause, const char *message);

/* Replaces the file `name`.json in `folder`. */
gboolean side_file_write(const json_t *side_file, const char *folder, const char *name,
			 GError **error);

/* The file `name`.json in `folder`, or NULL. The caller owns the result. */
json_t *side_file_read(const char *folder, const char *name);

/* An object of all the folder's side files of one kind, by name. The caller owns it. */
json_t *side_file_read_all(const char *folder, const char *kind);

/* Whether a source file is a header or a library of the system's, whose lines help no user. */
gboolean source_is_systems(const char *file);

/* The same for a binary, which may also be one of offtrace's, OpenMP's, MPI's or Valgrind's. */
gboolean object_is_systems(const char *path);

#endif
