/* Finds the line of the user's for each of one process's stacks in memcheck's output. */
#ifndef OFFTRACE_CLI_ENGINE_USE_PLACES_H
#define OFFTRACE_CLI_ENGINE_USE_PLACES_H

#include "src/trace/side_file.h"

struct use_places *use_places_new(void);

/* Takes in what follows ENGINE_CODE in a message. It holds for the stacks that come after it. */
void use_places_add_code(struct use_places *places, const char *message);

/* `frames` has guint64 addresses, innermost first. `use` must last until the end. */
void use_places_add(struct use_places *places, json_t *use, const GArray *frames);

/* Gives each use that has one its `place`, and frees `places`. */
void use_places_finish(struct use_places *places);

#endif
