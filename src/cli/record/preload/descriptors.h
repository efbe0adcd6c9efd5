/* How LTTng's provider tells the preloaded guard, if there is one, which descriptors to keep open.
 */
#ifndef OFFTRACE_CLI_RECORD_PRELOAD_DESCRIPTORS_H
#define OFFTRACE_CLI_RECORD_PRELOAD_DESCRIPTORS_H

/* Closes a descriptor with `close`, or fails with EBADF if it is LTTng's. */
typedef int safe_close_fn(int fd, int (*close)(int fd));

/* Until this is called, and so in every shell, nothing is guarded. */
__attribute__((weak, visibility("default"))) void offtrace_guard_descriptors(safe_close_fn *guard);

#endif
