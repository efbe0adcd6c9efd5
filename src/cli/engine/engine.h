/* Runs a program under Valgrind's memcheck, for --check-data=exact, and collects what that finds.
 */
#ifndef OFFTRACE_CLI_ENGINE_ENGINE_H
#define OFFTRACE_CLI_ENGINE_ENGINE_H

#include "src/cli/engine/engine_log.h"
#include "src/trace/scratch.h"
#include "src/trace/side_file.h"

struct engine {
	char *program;
	gboolean reads_clangs_dwarf5;
	struct scratch folder; /* For its output. */
	struct engine_log log; /* Start it before the command. */
	char *stand_in;	       /* The program's copy, or NULL. */
	char **command;	       /* The one to run. */
};

/* Finds Valgrind. Call it before the environment is changed, and engine_clear in any case. */
gboolean engine_find(struct engine *engine, GError **error);

/* Makes `engine->command`. */
gboolean engine_prepare(struct engine *engine, char *const *command, GError **error);

/* Once the program has ended: the launch's key `exact`, which the caller owns. */
json_t *engine_collect(struct engine *engine);

void engine_clear(struct engine *engine);

#endif
