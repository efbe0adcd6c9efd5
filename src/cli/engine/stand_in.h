/*
 * Valgrind before 3.20 gives up on a program of several units with clang's DWARF 5. It gets a copy
 * instead, in which it finds no debug information.
 */
#ifndef OFFTRACE_CLI_ENGINE_STAND_IN_H
#define OFFTRACE_CLI_ENGINE_STAND_IN_H

#include <glib.h>

/*
 * If the command runs such a program, perhaps behind wrappers such as env, replaces that one word
 * by the path of a copy below `folder`. Returns the path, which the caller frees, or NULL.
 */
char *stand_in_make(char **command, const char *folder);

/* Moves what the program wrote beside its copy to the original. FALSE if `folder` still has some.
 */
gboolean stand_in_return_files(const char *copy, const char *folder);

#endif
