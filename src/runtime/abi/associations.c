#include "src/runtime/abi/associations.h"

#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/abi/routine.h"
#include "src/runtime/mapping/claims.h"

/* Takes the mapping locked. */
static void refuse_because_of(struct construct *routine, struct mapping *mapping,
			      const char *reason)
{
	struct text found = TEXT_ON_STACK(512);

	mapping_describe(&found, mapping);
	lock_release(&mapping->lock);
	routine_refuse(routine, "%s %s", reason, found.bytes);
}

/* False if another thread has mapped some of the range since the lookup. */
static bool associate_new(struct construct *routine, uintptr_t host, size_t size, uintptr_t address)
{
	struct mapping *mapping = mapping_new(routine->thread, routine->device, host, size);

	mapping->kind = MAPPING_associated;
	mapping->device_begin = address;
	mapping->site = construct_site(routine)->id;

	const uint32_t label = mapping_take_label(mapping);
	const uint64_t id = table_insert(mapping);

	if (id)
		EMIT(map_create, .mapping = id, .host = host, .size = size,
		     .device_address = address, .kind = MAPPING_associated, .copy = COPY_not_asked,
		     .label = label);
	else
		mapping_free(routine->thread, mapping);
	return id;
}

static void associate(struct construct *routine, uintptr_t host, size_t size, uintptr_t address)
{
	struct mapping *mapping;

	while (!(mapping = claims_find(routine, host, size))) {
		if (associate_new(routine, host, size, address))
			return;
	}
	if (mapping->begin == host && mapping->end == host + size &&
	    mapping->device_begin == address)
		lock_release(&mapping->lock);
	else
		refuse_because_of(routine, mapping, "the range overlaps");
}

void association_make(struct construct *routine, const void *host, const void *device_address,
		      size_t size, size_t offset)
{
	const struct address_range range = {USE_association, routine->device,
					    (uintptr_t)device_address, offset, size};
	struct event_bad_address fault;

	if (!host || !device_address || !size || size > PTRDIFF_MAX ||
	    (uintptr_t)host + size < size) {
		routine_refuse(routine, "a pointer is null, or the size is not positive");
		return;
	}

	const bool is_bad = address_range_is_bad(&range, &fault);

	if (is_bad)
		bad_address_refuse(routine, fault);
	/* The shadow comes only once the real runtime has agreed. */
	if (!is_bad || shadow)
		associate(routine, (uintptr_t)host, size, (uintptr_t)device_address + offset);
}

/* Takes the mapping locked. Of two threads that come together, the second finds it dying. */
static void disassociate(struct construct *routine, struct mapping *mapping, uintptr_t host)
{
	if (mapping->kind != MAPPING_associated || mapping->begin != host || mapping->is_dying) {
		refuse_because_of(
			routine, mapping,
			"the pointer was not given to omp_target_associate_ptr; it lies in");
		return;
	}
	if (mapping->hold) {
		refuse_because_of(routine, mapping, "ompx_hold still holds");
		return;
	}
	mapping->is_dying = true;
	lock_release(&mapping->lock);
	EMIT(map_exit, .mapping = mapping->id, .host = host, .size = mapping->end - host,
	     .type = MAP_DELETE, .change = CHANGE_deleted);
	claims_discard(routine->thread, mapping);
}

void association_end(struct construct *routine, const void *host)
{
	struct mapping *mapping = claims_find(routine, (uintptr_t)host, 1);

	if (mapping)
		disassociate(routine, mapping, (uintptr_t)host);
	else
		routine_refuse(routine, "%p is not mapped on device %d", host,
			       routine->device_number);
}
