/* Events of --check-data. tracepoints/events.h explains the notation. */
#ifndef OFFTRACE_EVENTS_CHECK_H
#define OFFTRACE_EVENTS_CHECK_H

/* clang-format off */
#define ENUMS_CHECK(ENUM)

#define EVENTS_CHECK(EVENT)
/* clang-format on */

#endif
