/* From the layouts of a library's descriptor to a registered library. */
#ifndef OFFTRACE_RUNTIME_ABI_REGISTRATION_H
#define OFFTRACE_RUNTIME_ABI_REGISTRATION_H

struct descriptor;

void registration_take(const struct descriptor *descriptor);

#endif
