#include "src/runtime/abi/routine.h"

#include "src/runtime/base/failure_report.h"

void routine_refuse(struct construct *routine, const char *format, ...)
{
	struct text reason = TEXT_ON_STACK(1024);
	va_list arguments;

	va_start(arguments, format);
	text_add_list(&reason, format, arguments);
	va_end(arguments);
	failure_report(FAILURE(ERROR_bad_argument), "%s: %s",
		       ENUM_LABEL(construct_kind, routine->kind), reason.bytes);
	routine->outcome = OUTCOME_failed;
}

int routine_end(struct construct *routine)
{
	construct_end(routine);
	return routine->outcome == OUTCOME_failed ? ROUTINE_FAILED : 0;
}
