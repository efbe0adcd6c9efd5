#include "src/runtime/abi/annotations.h"

#include <errno.h>
#include <string.h>

#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/base/array_labels.h"
#include "src/runtime/mapping/mapping_table.h"
#include "src/runtime/observers/data_checks.h"

/* These are lifecycle events, which no budget removes. */
#define MOST_FIRST_LABELS 16384
#define LONGEST_PHASE_NAME 200

static void announce_first(uint64_t mapping, uintptr_t host, uint32_t name)
{
	static atomic_uint count;

	if (load_relaxed(&count) < MOST_FIRST_LABELS) {
		count++;
		EMIT(first_label, .mapping = mapping, .host = host, .name = site_by_id(name)->name);
	}
}

/* Returns whether the device has a mapping of the address, which `holder` then describes. */
static bool label_mapping(struct device *device, uintptr_t address, uint32_t name,
			  struct label_holder *holder)
{
	struct mapping *mapping = table_find(thread_self(), device, address, 0);

	if (!mapping)
		return false;

	const uint64_t id = mapping->id;
	const uint32_t former = mapping->label;

	*holder = mapping_as_holder(mapping);
	/* A name that is taken away stays on the mapping, whose array it did name. */
	if (name)
		mapping->label = name;
	lock_release(&mapping->lock);
	if (name && !former)
		announce_first(id, holder->begin, name);
	if (name && name != former)
		EMIT(mapping_label, .mapping = id, .label = name);
	return true;
}

static void label(const void *address, uint32_t name)
{
	struct label_holder holder;
	struct device *device;
	bool is_mapped = false;

	for (int number = 0; (device = device_by_number(number)); number++)
		is_mapped |= label_mapping(device, (uintptr_t)address, name, &holder);
	array_label_set((uintptr_t)address, name, is_mapped ? &holder : NULL,
			name && (data_checks_follow_block(address) ||
				 loaded_object_peek(address).is_program));
}

void annotations_set_label(const void *address, const char *name)
{
	const int program_errno = errno;

	if (!address || (uintptr_t)address == UINTPTR_MAX)
		return;
	process_start();
	label(address, name && *name ? site_of_label(name)->id : 0);
	errno = program_errno;
}

void annotations_set_phase(const char *name, uint64_t range)
{
	const int program_errno = errno;

	process_start();
	if (!name) {
		EMIT(phase_end, .range = range);
	} else if (LISTENING(phase_begin)) {
		char cut[LONGEST_PHASE_NAME + 1] = "";

		EMIT(phase_begin, .name = memcpy(cut, name, strnlen(name, LONGEST_PHASE_NAME)),
		     .range = range);
	}
	errno = program_errno;
}
