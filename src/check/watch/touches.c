#include "src/check/watch/touches.h"

#include <sys/auxv.h>

#define BINARY_LIMIT 256

/* Libraries register under the registry's lock, so there is one writer at a time. */
static struct range program_code[BINARY_LIMIT];
static atomic_size_t binary_count;

bool touches_is_host_code(uintptr_t code)
{
	for (size_t index = 0; index < binary_count; index++)
		if (range_holds(program_code[index], code))
			return true;
	return false;
}

void touches_add_program_code(struct range code)
{
	if (binary_count == BINARY_LIMIT || touches_is_host_code(code.begin))
		return;
	program_code[binary_count] = code;
	binary_count++;
}

static bool is_program_code(uintptr_t code)
{
	struct range executable;

	runtime.find_object((const void *)getauxval(AT_ENTRY), &executable.begin, &executable.end);
	return range_holds(executable, code) || touches_is_host_code(code);
}

bool touch_report(const struct touch *touch)
{
	struct event_bad_address event = touch->event;

	event.statement = runtime.site_in_kernel(touch->code, touch->launch.kernel, event.device);
	if (event.statement) {
		event.use = USE_kernel;
		event.site = touch->launch.site;
	} else if (is_program_code((uintptr_t)touch->code)) {
		event.use = USE_host;
		event.site = runtime.site_of_caller(touch->code);
		event.device = HOST_NUMBER;
		/* A build for the host often has memcpy or memset in place of a GPU's library. */
		event.unsure =
			touch->is_by_libc && event.is_mapping && event.fault != ADDRESS_freed;
	} else {
		return false;
	}
	if (event.fault == ADDRESS_freed ||
	    (event.device != event.owner && !runtime.has_unified_memory()))
		runtime.emit(&event.header);
	return true;
}
