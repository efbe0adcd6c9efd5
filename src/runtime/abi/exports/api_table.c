/* The routines that read and change a device's table. */
#include "src/runtime/abi/associations.h"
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

	if (begin_on_device(&routine, device))
		association_make(&routine, host, device_address, size, offset);
	return routine_end(&routine);
}

EXPORT int omp_target_disassociate_ptr(const void *host, int device)
{
	struct construct routine = ROUTINE(omp_target_disassociate_ptr);

	if (begin_on_device(&routine, device))
		association_end(&routine, host);
	return routine_end(&routine);
}
