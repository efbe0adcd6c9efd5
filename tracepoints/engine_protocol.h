/* What the launcher of --check-data=exact and the checks that run under Valgrind agree on. */
#ifndef OFFTRACE_TRACEPOINTS_ENGINE_PROTOCOL_H
#define OFFTRACE_TRACEPOINTS_ENGINE_PROTOCOL_H

#include <string.h>

/* Set where Valgrind was started by the launcher, which reads what it finds. */
#define ENGINE_VARIABLE "OFFTRACE_CHECK_EXACT"

/*
 * Memcheck tells where an undefined value came from only by a call stack. So a label's number is
 * spelt in calls: each of these functions stands for a hexadecimal digit, the highest innermost.
 */
#define ENGINE_DIGIT_FUNCTION "offtrace_digit_"
#define ENGINE_LABEL_DIGITS 6

/* The name of a range that may not be touched, before its label's number. */
#define ENGINE_FENCE "offtrace-fence-"

/* A message in the engine's output: "offtrace-code BEGIN END BIAS IMAGE BUILD PATH", in hex. */
#define ENGINE_CODE "offtrace-code "

/* A copy of a program that an old Valgrind can read has the original's path after this folder. */
#define ENGINE_STAND_IN "/.offtrace-stand-in"

static inline const char *engine_original_path(const char *path)
{
	const char *folder = strstr(path, ENGINE_STAND_IN "/");

	return folder ? folder + strlen(ENGINE_STAND_IN) : path;
}

#endif
