#include "src/runtime/device/requirements.h"

#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/registry/symbol_events.h"

/* Every unit must state these alike; dynamic_allocators may differ. */
#define MUST_AGREE \
	(REQUIRES_REVERSE_OFFLOAD | REQUIRES_UNIFIED_ADDRESS | REQUIRES_UNIFIED_SHARED_MEMORY)

struct statement {
	struct event_requires fields;
	struct library *library; /* NULL for a call whose library has yet to register. */
	struct statement *next;
};

atomic_uint requires_effective;

static struct statement *statements;
static struct statement **statements_end = &statements;
static struct statement **unowned = &statements;
static const struct statement *first_call;
static const struct statement *_Atomic disagreeing_call;
static bool any_device_is_open;

static void tell_device(const struct device *device, uint32_t new_flags)
{
	const uint32_t unmet = new_flags & ~device->info->provides;

	if (device->plugin->set_requirements)
		device->plugin->set_requirements(device->plugin_handle, requires_effective);
	if (!unmet)
		return;
	/* Not fatal: a program that keeps to managed memory still works, as it does on LLVM. */
	EMIT(error, .kind = ERROR_requires_unsupported, .device = device->number,
	     .message = REQUIRES_TEXT(unmet));
}

void requires_apply_to(const struct device *device)
{
	any_device_is_open = true;
	tell_device(device, requires_effective);
}

static void tell_open_devices(uint32_t new_flags)
{
	const struct device *device;

	for (int32_t number = 0; (device = device_by_number(number)); number++) {
		if (device->state == ONCE_DONE)
			tell_device(device, new_flags);
	}
}

static void announce(const struct statement *statement)
{
	struct event_requires event = statement->fields;

	event.header.type = EVENT_requires;
	if (statement->library)
		event.library = statement->library->id;
	if (LISTENING(requires))
		emit(&event.header);
}

static const struct statement *state(struct event_requires fields)
{
	struct statement *statement = must_allocate(1, sizeof(*statement));
	const uint32_t new_flags = fields.flags & ~(requires_effective | REQUIRES_NONE);

	requires_effective |= new_flags;
	fields.effective = requires_effective;
	fields.late = new_flags && any_device_is_open;
	statement->fields = fields;
	*statements_end = statement;
	statements_end = &statement->next;
	announce(statement);
	if (new_flags)
		tell_open_devices(new_flags);
	return statement;
}

void requires_note_call(uint32_t flags, struct origin origin)
{
	const uint32_t site = site_of_origin(origin)->id;

	registry_lock();

	const struct statement *call = state(
		(struct event_requires){.source = STATED_BY_call, .flags = flags, .site = site});

	if (!first_call)
		first_call = call;
	if (!disagreeing_call && ((flags ^ first_call->fields.flags) & MUST_AGREE))
		disagreeing_call = call;
	registry_unlock();
}

void requires_note_library(struct library *library)
{
	for (size_t i = 0; i < library->entry_count; i++) {
		const struct entry *entry = &library->entries[i];

		if (entry->kind == ENTRY_requires)
			state((struct event_requires){.source = STATED_BY_entry,
						      .flags = entry->requires_flags,
						      .library = library->id,
						      .entry = entry->id});
	}
	for (; *unowned; unowned = &(*unowned)->next)
		(*unowned)->library = library;
}

/* The call does not say which unit made it, but the binary's symbols tell one with those flags. */
static void describe_call(struct text *text, const struct statement *call)
{
	const struct units *units = library_units(call->library);
	const char *file = "";

	for (size_t i = 0; i < units->count && !*file; i++) {
		if (!((units->list[i].flags ^ call->fields.flags) & MUST_AGREE))
			file = units->list[i].file;
	}
	text_add(text, "%s in %s requires %s", *file ? file : "a unit", call->library->object.path,
		 REQUIRES_TEXT(call->fields.flags));
}

void requires_check_calls(void)
{
	struct text sides = TEXT_ON_STACK(1024);

	if (disagreeing_call)
		symbol_events_load_scanner();
	registry_lock();
	if (disagreeing_call && disagreeing_call->library) {
		describe_call(&sides, first_call);
		text_add(&sides, ", but ");
		describe_call(&sides, disagreeing_call);
	}
	registry_unlock();
	if (sides.length)
		failure_abort(
			FAILURE(ERROR_requires_conflict),
			"conflicting requires directives: %s. Put the same directive in every source file that offloads; `offtrace inspect` lists them",
			sides.bytes);
}

void requires_dump(void)
{
	for (const struct statement *each = statements; each; each = each->next)
		announce(each);
}
