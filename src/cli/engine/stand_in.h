/*
 * Valgrind before 3.20 gives up on a program of several units with clang's DWARF 5. It gets a copy
 * instead, in which it finds no debug information.
 */
#ifndef OFFTRACE_CLI_ENGINE_STAND_IN_H
#define OFFTRACE_CLI_ENGINE_STAND_IN_H

/* If this word of a command names such a program: the path of a copy below `folder`. Else NULL. */
char *stand_in_make(const char *word, const char *folder);

#endif
