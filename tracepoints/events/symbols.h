/* Events of the binaries' symbol tables. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_SYMBOLS_H
#define OFFTRACE_EVENTS_SYMBOLS_H

/* clang-format off */
#define ENUMS_SYMBOLS(ENUM)

#define EVENTS_SYMBOLS(EVENT)
/* clang-format on */

#endif
