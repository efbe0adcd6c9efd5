/*
 * The real runtime's OMPT callbacks. As it starts, it opens "libomp.so" to ask for those of the
 * tool. It is given this library instead, which asks libomp in turn and passes each call on. So the
 * user's tool stays the only one, and it does not matter whether the loader can find that name.
 */
#ifndef OFFTRACE_RUNTIME_SHADOW_CONNECTION_H
#define OFFTRACE_RUNTIME_SHADOW_CONNECTION_H

#include "src/runtime/base/base.h"

/* Around each call in which the real runtime may start. */
void connection_await(bool is_starting);

/* For dlopen.S. */
typedef void *dlopen_function(const char *path, int flags);
dlopen_function *choose_dlopen(const char *path);

#endif
