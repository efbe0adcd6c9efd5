#include "src/runtime/abi/data_regions.h"

#include "src/runtime/abi/startup.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/base/pointer_map.h"

static inline uint32_t directions_of(const struct map_list *list)
{
	int64_t types = 0;

	for (uint32_t i = 0; i < list->count; i++)
		types |= list->types[i];
	return types & (MAP_TO | MAP_FROM);
}

/*
 * An `enter data` and an `exit data` can have their arrays at one address too. But they share no
 * direction, and with -g no location.
 */
static COLD bool is_same_region(const struct open_region *region, const struct construct *construct,
				const struct map_list *list)
{
	return region->source == construct->origin.source &&
	       region->directions == directions_of(list) &&
	       (region->directions || site_of_origin(construct->origin)->line);
}

int64_t data_regions_device(const struct construct *construct, const struct map_list *list)
{
	process_start();

	const int32_t device = libomp_default_device();
	struct open_region *region =
		&thread_self()
			 ->regions[(scatter((uintptr_t)list->bases) >> 32) % OPEN_REGION_COUNT];

	if (construct->kind == CONSTRUCT_enter_data) {
		const uint32_t directions = directions_of(list);

		/* Only a region has `from`, so nothing that may be an `enter data` displaces one.
		 */
		if (!region->arrays || region->arrays == list->bases ||
		    directions >= region->directions)
			*region = (struct open_region){list->bases, construct->origin.source,
						       device, directions};
		return device;
	}
	if (region->arrays != list->bases)
		return device;
	region->arrays = NULL;
	return region->device != device && is_same_region(region, construct, list) ? region->device
										   : device;
}
