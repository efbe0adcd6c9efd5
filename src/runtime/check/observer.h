/* Follows the runtime's events, to learn which mapping each block and each copy belongs to. */
#ifndef OFFTRACE_CHECK_OBSERVER_H
#define OFFTRACE_CHECK_OBSERVER_H

#include "src/runtime/emit.h"

event_observer check_observe;

#endif
