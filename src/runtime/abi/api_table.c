/* The routines that read and change a device's table. */
#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/abi/routine.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/observers/data_checks.h"

/* The device address of this byte, the address itself on the host, or NULL. */
static void *look_up(struct construct *routine, const void *host, int device)
{
	const void *address = NULL;

	if (construct_begin(routine, device) && host) {
		struct mapping *mapping = claims_find(routine, (uintptr_t)host, 1);

		if (mapping) {
			address = (const void *)mapping_translate(mapping, (uintptr_t)host);
			lock_release(&mapping->lock);
		}
		if (address && routine->kind == CONSTRUCT_omp_get_mapped_ptr)
			data_checks_expose(device, (uintptr_t)address);
	} else if (routine_is_on_host(routine)) {
		address = host;
	}
	routine_end(routine);
	return (void *)address;
}

EXPORT int omp_target_is_present(const void *host, int device)
{
	return look_up(&ROUTINE(omp_target_is_present), host, device) != NULL;
}

EXPORT void *omp_get_mapped_ptr(const void *host, int device)
{
	return look_up(&ROUTINE(omp_get_mapped_ptr), host, device);
}

EXPORT int omp_target_is_accessible(const void *host, size_t size, int device)
{
	struct construct routine = ROUTINE(omp_target_is_accessible);
	const bool is_on_device = construct_begin(&routine, device);
	bool is_accessible = routine_is_on_host(&routine);

	if (is_on_device && routine.device->plugin->is_accessible)
		is_accessible = routine.device->plugin->is_accessible(routine.device->plugin_handle,
								      host, size);
	routine_end(&routine);
	return host && is_accessible;
}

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

static bool begin_on_device(struct construct *routine, int device)
{
	if (construct_begin(routine, device))
		return true;
	if (routine_is_on_host(routine))
		routine_refuse(routine, "device %d is the host, which has no table", device);
	return false;
}

EXPORT int omp_target_associate_ptr(const void *host, const void *device_address, size_t size,
				    size_t offset, int device)
{
	struct construct routine = ROUTINE(omp_target_associate_ptr);
	struct event_bad_address fault;

	if (!begin_on_device(&routine, device))
		return routine_end(&routine);

	const struct address_range range = {USE_association, routine.device,
					    (uintptr_t)device_address, offset, size};

	if (!host || !device_address || !size || size > PTRDIFF_MAX ||
	    (uintptr_t)host + size < size)
		routine_refuse(&routine, "a pointer is null, or the size is not positive");
	else if (address_range_is_bad(&range, &fault))
		bad_address_refuse(&routine, fault);
	else
		associate(&routine, (uintptr_t)host, size, (uintptr_t)device_address + offset);
	return routine_end(&routine);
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

EXPORT int omp_target_disassociate_ptr(const void *host, int device)
{
	struct construct routine = ROUTINE(omp_target_disassociate_ptr);

	if (!begin_on_device(&routine, device))
		return routine_end(&routine);

	struct mapping *mapping = claims_find(&routine, (uintptr_t)host, 1);

	if (mapping)
		disassociate(&routine, mapping, (uintptr_t)host);
	else
		routine_refuse(&routine, "%p is not mapped on device %d", host, device);
	return routine_end(&routine);
}
