/* The routines about devices as a whole, and those that libomp looks up. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "src/runtime/abi/allocations.h"
#include "src/runtime/abi/routine.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/mapping/block_cache.h"
#include "src/runtime/observers/observers.h"

#define ALL_DEVICES (-11)
#define INVALID_DEVICE (-2)
#define PAUSE_HARD 2
#define HOST_UID "HOST"

/* libomp asks in every OpenMP program. One that has registered nothing is left undisturbed. */
EXPORT int __tgt_get_num_devices(void)
{
	return load_acquire(&process_has_started) ? devices_count() : 0;
}

EXPORT int omp_get_num_devices(void) __attribute__((alias("__tgt_get_num_devices")));
EXPORT int omp_get_initial_device(void) __attribute__((alias("__tgt_get_num_devices")));
EXPORT int omp_get_device_num(void) __attribute__((alias("__tgt_get_num_devices")));

EXPORT const char *omp_get_uid_from_device(int number)
{
	const int count = __tgt_get_num_devices();
	const struct device *device = device_by_number(number);

	if (device)
		return device->info->uid;
	return number == count || number == -1 ? HOST_UID : NULL;
}

/* Of the two groups that may be asked about, a parallel team (1) has no memory of its own. */
EXPORT size_t omp_get_gprivate_limit(int number, int group)
{
	const struct device *device =
		number < __tgt_get_num_devices() ? device_by_number(number) : NULL;

	return device && !group ? device->info->team_memory : 0;
}

EXPORT int omp_get_device_from_uid(const char *uid)
{
	const int count = __tgt_get_num_devices();

	for (int number = 0; uid && number <= count; number++) {
		if (!strcmp(uid, omp_get_uid_from_device(number)))
			return number;
	}
	return INVALID_DEVICE;
}

static int pause_device(struct origin origin, int kind, int number)
{
	const struct device *device = device_by_number(number);
	struct construct routine = {.kind = CONSTRUCT_pause, .origin = origin};

	if (device && device->state != ONCE_DONE)
		return 0;
	if (!construct_begin(&routine, number))
		return routine_end(&routine);
	allocations_release_held(&routine);
	block_cache_empty(&routine);
	/* The program may count on a hard pause to free its blocks. */
	if (kind == PAUSE_HARD)
		block_records_excuse_device(routine.device);
	return routine_end(&routine);
}

/* Soft or hard, a pause gives back cached memory and keeps the program's data. */
EXPORT int tgt_pause_resource(int kind, int number)
{
	const int count = __tgt_get_num_devices();
	int failures = 0;

	if (number != ALL_DEVICES)
		return pause_device(CALLER, kind, number) != 0;
	for (number = 0; number < count; number++)
		failures += pause_device(CALLER, kind, number) != 0;
	return failures;
}

EXPORT void __tgt_init_all_rtls(void)
{
	process_start();
	for (int number = 0; number < devices_count(); number++)
		device_open(device_by_number(number));
}

EXPORT int __tgt_print_device_info(int64_t number)
{
	process_start();
	devices_count();

	const struct device *device = device_by_number(number);

	if (device)
		printf("device %" PRId64
		       ": %s\n  plugin: %s\n  architecture: %s\n  memory: %" PRIu64 " bytes\n",
		       number, device->info->name, device->plugin->name, device->info->architecture,
		       device->info->memory);
	return device != NULL;
}

EXPORT void __tgt_set_info_flag(uint32_t bits)
{
	process_start();
	observers_set_info(bits);
}

EXPORT void ompx_dump_mapping_tables(void)
{
	process_start();
	observers_print_tables();
}

EXPORT void __tgt_rtl_init(void)
{
	process_start();
}

/* The runtime's state is never destroyed. */
EXPORT void __tgt_rtl_deinit(void)
{
}

/* Every construct has ended when its entry point returns, so libomp has nothing to wait for. */
EXPORT void __tgt_target_nowait_query(void **handle)
{
	if (handle)
		*handle = NULL;
}

EXPORT void __tgt_target_sync(void)
{
}

/* libomp 16 to 19 may offer OMPT this way; the observers have connected from their side. */
EXPORT void ompt_libomptarget_connect(void)
{
}
