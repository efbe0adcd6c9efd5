#include "src/runtime/base/failure_report.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/thread.h"
#include "src/runtime/hooks/shadow_hooks.h"

#define MESSAGE_SIZE 2048

static const struct failure_hooks *_Atomic hooks;

static void emit_out_of_memory(const char *message)
{
	if (current_thread)
		EMIT(error, .kind = ERROR_out_of_memory, .fatal = true, .device = -1,
		     .message = message);
}

void failure_set_hooks(const struct failure_hooks *new_hooks)
{
	hooks = new_hooks;
	record_out_of_memory = emit_out_of_memory;
}

static void print(const struct event_error *fields, const struct site *site)
{
	struct text line = TEXT_ON_STACK(2 * MESSAGE_SIZE);

	if (site->id) {
		text_add_escaped(&line, site->where);
		text_add(&line, ": ");
	}
	text_add_escaped(&line, fields->message);
	fprintf(stderr, "omptarget %serror: %s\n", fields->fatal ? "fatal " : "", line.bytes);
}

__attribute__((format(printf, 2, 0))) static void tell(struct event_error fields,
						       const char *format, va_list arguments)
{
	struct construct *construct = thread_self()->construct;
	int32_t device = -1;
	const struct site *site = construct ? hooks->locate(construct, &device) : site_by_id(0);
	struct text message = TEXT_ON_STACK(MESSAGE_SIZE);

	text_add_list(&message, format, arguments);
	fields.header.type = EVENT_error;
	fields.message = message.bytes;
	fields.device = device;
	fields.site = site->id;
	if (shadow && fields.fatal)
		shadow->escape(&fields);
	if (LISTENING(error))
		emit(&fields.header);
	/* An observed runtime speaks for itself. */
	if (shadow ? fields.kind == ERROR_bad_setting
		   : fields.fatal || fields.kind != ERROR_shut_down)
		print(&fields, site);
}

void failure_report(struct event_error fields, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tell(fields, format, arguments);
	va_end(arguments);
}

void failure_abort(struct event_error fields, const char *format, ...)
{
	va_list arguments;

	fields.fatal = true;
	va_start(arguments, format);
	tell(fields, format, arguments);
	va_end(arguments);
	if (hooks)
		hooks->dump_state(STATE_error);
	/*
	 * This cuts an exit short before it has flushed the program's output. glibc's fcloseall is
	 * that very step, where fflush(NULL) would wait for a thread that is reading stdin.
	 */
	if (fields.kind == ERROR_shut_down)
		fcloseall();
	abort();
}
