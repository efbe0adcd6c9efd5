/* What the phases of <offtrace.h>, and the module that takes NVTX's ranges, look up and call. */
#include <errno.h>
#include <string.h>

#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/startup.h"

#define LONGEST_NAME 200

/* With NULL it ends the phase. `range` is as in the events. */
EXPORT void offtrace_set_phase(const char *name, uint64_t range)
{
	const int program_errno = errno;

	process_start();
	if (!name) {
		EMIT(phase_end, .range = range);
	} else if (LISTENING(phase_begin)) {
		char cut[LONGEST_NAME + 1] = "";

		EMIT(phase_begin, .name = memcpy(cut, name, strnlen(name, LONGEST_NAME)),
		     .range = range);
	}
	errno = program_errno;
}
