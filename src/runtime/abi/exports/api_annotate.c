/* What <offtrace.h>, and the module that takes NVTX's ranges, look up and call. */
#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/annotations.h"

EXPORT void offtrace_set_label(const void *address, const char *name)
{
	annotations_set_label(address, name);
}

EXPORT void offtrace_set_phase(const char *name, uint64_t range)
{
	annotations_set_phase(name, range);
}
