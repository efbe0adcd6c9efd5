/* The device's changes that never reach the host. Under the layers' lock. */
#ifndef OFFTRACE_CHECK_DISCARDS_H
#define OFFTRACE_CHECK_DISCARDS_H

#include "src/check/memory/mirror.h"

/* The device's memory is about to go. Emits the changes that go with it. */
void discards_report(struct mirror *mirror);

/* The same, but only those that a `from` asked for, and only once. */
void discards_report_requested(struct mirror *mirror);

#endif
