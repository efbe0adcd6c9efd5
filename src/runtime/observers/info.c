#include "src/runtime/observers/info.h"

#include <inttypes.h>

#include "src/runtime/observers/current.h"
#include "src/runtime/observers/info_tables.h"
#include "src/runtime/observers/output.h"

#define ADDRESS "0x%016" PRIx64

enum info_bit {
	INFO_ARGUMENTS = 0x1,
	INFO_EXISTS = 0x2,
	INFO_TABLES = 0x4,
	INFO_CHANGES = 0x8,
	INFO_LAUNCHES = 0x10,
	INFO_COPIES = 0x20,
	INFO_NO_COUNTERPART = 0x40,
};

/* How LLVM 19 opens each directive's lines, "being" included. */
static const struct {
	const char *plain;
	const char *nowait;
} headings[] = {
	[CONSTRUCT_target] = {"Entering OpenMP kernel", "Entering OpenMP kernel"},
	[CONSTRUCT_enter_data] = {"Entering OpenMP data region with being_mapper",
				  "Entering OpenMP data region with being_nowait_mapper"},
	[CONSTRUCT_exit_data] = {"Exiting OpenMP data region with end_mapper",
				 "Exiting OpenMP data region with end_nowait_mapper"},
	[CONSTRUCT_update] =
		{"Updating data within the OpenMP data region with update_mapper",
		 "Updating data within the OpenMP data region with update_nowait_mapper"},
};

static atomic_uint info_bits;

void info_set_bits(uint32_t bits)
{
	store_relaxed(&info_bits, bits);
}

static bool wants(enum info_bit bit)
{
	return load_relaxed(&info_bits) & bit;
}

static void print_with_name(struct text *line, const struct event_mapping_state *row)
{
	text_add(line, ", Name=");
	tables_add_name(line, row);
	output_line(line);
}

static const char *argument_kind(uint32_t type)
{
	static const char *const motions[] = {"", "to", "from", "tofrom"};

	if (type & (MAP_TO | MAP_FROM))
		return motions[type & (MAP_TO | MAP_FROM)];
	if (type & MAP_FIRSTPRIVATE)
		return "private";
	if (type & MAP_LITERAL)
		return "firstprivate";
	return type & MAP_ATTACH ? "attach" : NULL;
}

static void print_argument(const struct item *item)
{
	const char *kind = argument_kind(item->type);
	const char *storage_kind = item->size ? "alloc" : "use_address";
	struct text line = OUTPUT_LINE;

	text_add(&line, INFO_PREFIX "%s(", current_device(), kind ? kind : storage_kind);
	tables_add_name(
		&line, &(struct event_mapping_state){.variable = site_of_variable(item->name)->id});
	text_add(&line, ")[%" PRId64 "] %s", (int64_t)item->size,
		 item->type & MAP_IMPLICIT ? "(implicit)" : "");
	output_line(&line);
}

/* The runtime and the mappers add items of their own to the compiler's. */
static bool is_argument(const struct item *item)
{
	return !(item->type & (MAP_POINTER | MAP_COMPONENT));
}

static void print_arguments(struct construct *construct)
{
	struct text line = OUTPUT_LINE;
	size_t count = 0;

	for (size_t i = 0; i < construct->item_count; i++)
		count += is_argument(&construct->items[i]);
	text_add(&line, INFO_PREFIX "%s at ", construct->device_number,
		 construct->nowait ? headings[construct->kind].nowait
				   : headings[construct->kind].plain);
	tables_add_place(&line, construct_site(construct));
	text_add(&line, " with %zu arguments:", count);
	output_line(&line);
	for (size_t i = 0; i < construct->item_count; i++) {
		if (is_argument(&construct->items[i]))
			print_argument(&construct->items[i]);
	}
}

/* A directive has its items only once its device is ready. Sites are defined under a lock. */
static void print_arguments_when_known(const struct event *event)
{
	static THREAD_LOCAL bool are_due;

	if (event->type == EVENT_construct_begin && current_has_clauses())
		are_due = wants(INFO_ARGUMENTS);
	if (!are_due || !current_has_clauses() || !current()->items || event->type == EVENT_site)
		return;
	are_due = false;
	print_arguments(current());
}

static void print_creation(const struct event_map_create *created)
{
	const struct event_mapping_state row =
		current_mapping(created->mapping, created->host, created->size);
	const struct item *item = current()->item;
	struct text line = OUTPUT_LINE;

	if (created->kind == MAPPING_associated)
		return;
	text_add(&line,
		 INFO_PREFIX "Creating new map entry with HstPtrBase=" ADDRESS
			     ", HstPtrBegin=" ADDRESS ", TgtAllocBegin=" ADDRESS
			     ", TgtPtrBegin=" ADDRESS ", Size=%" PRIu64 ", DynRefCount=%" PRIu32
			     ", HoldRefCount=%" PRIu32,
		 row.device, item->base, row.host, row.device_address - item->mapping->padding,
		 row.device_address, row.size, row.count, row.hold);
	print_with_name(&line, &row);
}

void info_observe_removal(const struct event_mapping_state *row)
{
	if (!wants(INFO_CHANGES) || row->kind == MAPPING_associated)
		return;

	struct text line = OUTPUT_LINE;

	text_add(&line,
		 INFO_PREFIX "Removing map entry with HstPtrBegin=" ADDRESS ", TgtPtrBegin=" ADDRESS
			     ", Size=%" PRIu64,
		 row->device, row->host, row->device_address, row->size);
	print_with_name(&line, row);
}

/* The item's own view of a mapping. */
static struct event_mapping_state section_of(uint64_t mapping, uint32_t variable, uint64_t host,
					     uint64_t size)
{
	struct event_mapping_state row = current_mapping(mapping, host, size);

	if (row.mapping)
		row.device_address += host - row.host;
	row.host = host;
	row.size = size;
	if (variable) {
		row.variable = variable;
		row.entry = 0;
	}
	return row;
}

static void print_hit(const struct event_mapping_state *section, uint32_t type, const char *action)
{
	struct text line = OUTPUT_LINE;

	text_add(&line,
		 INFO_PREFIX "Mapping exists%s with HstPtrBegin=" ADDRESS ", TgtPtrBegin=" ADDRESS
			     ", Size=%" PRIu64 ", DynRefCount=",
		 current_device(), type & MAP_IMPLICIT ? " (implicit)" : "", section->host,
		 section->device_address, section->size);
	tables_add_count(&line, section);
	text_add(&line, "%s, HoldRefCount=%" PRIu32 "%s", type & MAP_HOLD ? "" : action,
		 section->hold, type & MAP_HOLD ? action : "");
	print_with_name(&line, section);
}

static void print_entry(const struct event_map_enter *item)
{
	struct event_mapping_state section =
		section_of(item->mapping, item->variable, item->host, item->size);

	section.count = item->count;
	section.hold = item->hold;
	print_hit(&section, item->type,
		  item->change == CHANGE_unchanged ? " (update suppressed)" : " (incremented)");
}

static const char *exit_action(const struct event_map_exit *item)
{
	if (item->change == CHANGE_unchanged)
		return " (update suppressed)";
	if (item->change == CHANGE_deleted)
		return item->type & MAP_DELETE ? " (reset, delayed deletion)"
					       : " (decremented, delayed deletion)";
	return item->type & MAP_DELETE ? " (reset)" : " (decremented)";
}

static void print_exit(const struct event_map_exit *item)
{
	struct event_mapping_state section =
		section_of(item->mapping, item->variable, item->host, item->size);

	section.count = item->count;
	section.hold = item->hold;
	if (current_has_clauses())
		print_hit(&section, item->type & ~MAP_IMPLICIT, exit_action(item));
}

static void print_copy(const struct event_transfer *copy, const struct event_mapping_state *section)
{
	static const char *const words[][3] = {
		[DIRECTION_to_device] = {"host to device", "Hst", "Tgt"},
		[DIRECTION_from_device] = {"device to host", "Tgt", "Hst"},
		[DIRECTION_between_devices] = {"device to device", "Src", "Dst"},
	};
	const char *const *word = words[copy->direction];
	const bool is_back = copy->direction == DIRECTION_from_device;
	struct text line = OUTPUT_LINE;

	text_add(&line,
		 INFO_PREFIX "Copying data from %s, %sPtr=" ADDRESS ", %sPtr=" ADDRESS
			     ", Size=%" PRIu64,
		 current_device(), word[0], word[1], is_back ? copy->device_address : copy->host,
		 word[2], is_back ? copy->host : copy->device_address, copy->size);
	print_with_name(&line, section);
}

static void print_transfer(const struct event_transfer *copy)
{
	const struct event_mapping_state section =
		section_of(copy->mapping, copy->variable, copy->host, copy->size);

	if (copy->cause == CAUSE_update && wants(INFO_EXISTS))
		print_hit(&section, 0, " (update suppressed)");
	if (wants(INFO_COPIES))
		print_copy(copy, &section);
}

/* The host device leaves the geometry to libomp; LLVM then prints the request. */
static void print_launch(const struct event_launch_begin *launch)
{
	static const char *const modes[] = {
		[MODE_none] = "Generic", [MODE_generic] = "Generic",	       [MODE_spmd] = "SPMD",
		[MODE_bare] = "BARE",	 [MODE_generic_spmd] = "Generic-SPMD",
	};
	const uint32_t teams = launch->teams ? launch->teams : current()->teams;
	struct text line = OUTPUT_LINE;

	text_add(&line, INFO_PREFIX "Launching kernel ", current_device());
	tables_add_name(&line, &(struct event_mapping_state){.entry = launch->kernel});
	text_add(&line, " with %" PRIu32 " blocks and %" PRIu32 " threads in %s mode",
		 teams ? teams : 1, launch->threads ? launch->threads : 1, modes[launch->mode]);
	output_line(&line);
}

static void print_miss(const struct event_map_miss *miss)
{
	const bool is_entering =
		current()->kind == CONSTRUCT_enter_data || current()->kind == CONSTRUCT_target;

	if (!is_entering || miss->reason == MISS_unified || !miss->type ||
	    miss->type & (MAP_IMPLICIT | MAP_MEMBER | MAP_ATTACH))
		return;

	struct text line = OUTPUT_LINE;

	text_add(&line, INFO_PREFIX "variable ", current_device());
	tables_add_name(&line, &(struct event_mapping_state){.variable = miss->variable});
	text_add(&line, " does not have a valid device counterpart");
	output_line(&line);
}

static bool is_time_for_tables(const struct event *event)
{
	if (event->type == EVENT_error)
		return EVENT_AS(error, event)->fatal;
	return event->type == EVENT_construct_end && current_has_clauses() &&
	       EVENT_AS(construct_end, event)->outcome == OUTCOME_done;
}

void info_observe(const struct event *event)
{
	print_arguments_when_known(event);
	if (event->type == EVENT_map_create && wants(INFO_CHANGES))
		print_creation(EVENT_AS(map_create, event));
	else if (event->type == EVENT_map_enter && wants(INFO_EXISTS))
		print_entry(EVENT_AS(map_enter, event));
	else if (event->type == EVENT_map_exit && wants(INFO_EXISTS))
		print_exit(EVENT_AS(map_exit, event));
	else if (event->type == EVENT_map_miss && wants(INFO_NO_COUNTERPART))
		print_miss(EVENT_AS(map_miss, event));
	else if (event->type == EVENT_transfer && wants(INFO_EXISTS | INFO_COPIES))
		print_transfer(EVENT_AS(transfer, event));
	else if (event->type == EVENT_launch_begin && wants(INFO_LAUNCHES))
		print_launch(EVENT_AS(launch_begin, event));
	else if (wants(INFO_TABLES) && is_time_for_tables(event))
		tables_print(current() ? construct_site(current()) : site_by_id(0), output_line);
}
