#ifndef OFFTRACE_THREAD_ID_H
#define OFFTRACE_THREAD_ID_H

#include <sys/syscall.h>
#include <unistd.h>

/* glibc 2.28 has no gettid. */
static inline pid_t thread_id(void)
{
	return (pid_t)syscall(SYS_gettid);
}

#endif
