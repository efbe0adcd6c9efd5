/*
 * Keeps the descriptors of LTTng and of the data checks out of the program's way. A program takes
 * the low numbers for its own: it closes them all, or names one in dup2. LTTng would then write to
 * the program's file, close it, or abort because it cannot. So each descriptor is moved above the
 * program's limit, where no call can name it, or else far up.
 */
#ifndef OFFTRACE_HIDDEN_DESCRIPTORS_H
#define OFFTRACE_HIDDEN_DESCRIPTORS_H

#include "src/runtime/base/lock.h"

/* Of the numbers that the program may use, the hidden ones take at most one part in so many. */
#define SHARE_OF_A_LIMIT 4

/* Held from each descriptor's birth to its hiding, and around its close. It may be nested. */
void descriptors_lock(void);
void descriptors_unlock(void);

/* Returns the new number and closes `fd`; or returns -1 if there is no room, and leaves it. */
int descriptors_hide(int fd);
void descriptors_forget(int fd);

/* The same for a holder of inner locks. It waits only briefly, as a fork takes the lock first. */
int descriptors_hide_or_close(int fd);
void descriptors_close_hidden(int fd);

/* For the program, hidden descriptors are not there: closing one fails with EBADF. */
int descriptors_close(int fd, int (*close_really)(int fd));

/* Before dup2 takes this number. If it was hidden, LTTng is cut off, and the result is true. */
bool descriptors_vacate(int fd);

/* False until the first is hidden, and so in every shell. */
bool descriptors_are_hidden(void);

#endif
