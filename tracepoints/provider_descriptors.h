/*
 * Keeps LTTng's descriptors out of the program's way. A program takes the low numbers for its own:
 * it closes them all, or names one in dup2. LTTng would then write to the program's file, close it,
 * or abort because it cannot.
 *
 * LTTng shows each new descriptor to a tracker, which may give it another number. The provider
 * comes before LTTng's libraries in their search for symbols, and so stands in for that tracker.
 * It moves each descriptor above the program's limit, where no call can name it, or else far up.
 */
#ifndef OFFTRACE_PROVIDER_DESCRIPTORS_H
#define OFFTRACE_PROVIDER_DESCRIPTORS_H

/* For the program, LTTng's descriptors are not there: closing one fails with EBADF. */
int descriptors_close(int fd, int (*close_really)(int fd));

/* Before dup2 takes this number. If LTTng has it, LTTng is cut off from its daemons. */
void descriptors_vacate(int fd);

#endif
