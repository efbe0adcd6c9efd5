#include "src/runtime/failure.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/runtime/construct.h"
#include "src/runtime/emit.h"
#include "src/runtime/process.h"

#define MESSAGE_SIZE 2048

static void print(const struct event_error *facts, const struct site *site)
{
	struct text line = TEXT_ON_STACK(2 * MESSAGE_SIZE);

	if (site->id) {
		text_add_escaped(&line, site->where);
		text_add(&line, ": ");
	}
	text_add_escaped(&line, facts->message);
	fprintf(stderr, "omptarget %serror: %s\n", facts->fatal ? "fatal " : "", line.bytes);
}

__attribute__((format(printf, 2, 0))) static void tell(struct event_error facts, const char *format,
						       va_list arguments)
{
	struct construct *construct = thread_self()->construct;
	const struct site *site = construct ? construct_site(construct) : site_by_id(0);
	struct text message = TEXT_ON_STACK(MESSAGE_SIZE);

	text_add_list(&message, format, arguments);
	facts.header.type = EVENT_error;
	facts.message = message.bytes;
	facts.device = construct ? construct->device_number : -1;
	facts.site = site->id;
	if (LISTENING(error))
		emit(&facts.header);
	if (facts.fatal || facts.kind != ERROR_shut_down)
		print(&facts, site);
}

void failure_report(struct event_error facts, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tell(facts, format, arguments);
	va_end(arguments);
}

void failure_abort(struct event_error facts, const char *format, ...)
{
	va_list arguments;

	facts.fatal = true;
	va_start(arguments, format);
	tell(facts, format, arguments);
	va_end(arguments);
	process_dump_state(STATE_error);
	/*
	 * This cuts an exit short before it has flushed the program's output. glibc's fcloseall is
	 * that very step, where fflush(NULL) would wait for a thread that is reading stdin.
	 */
	if (facts.kind == ERROR_shut_down)
		fcloseall();
	abort();
}
