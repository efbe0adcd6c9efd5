/* The entry points of target data, enter data, exit data and update. */
#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/data_regions.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/map.h"

/* Up to clang 19's runtime, use_device_ptr gave null for a pointer that is not mapped. */
static COLD bool keeps_unmapped_pointers(const struct construct *construct)
{
	const struct library *library = registry_library_at(construct->origin.caller);

	return requires_unified_memory() || !library || library->keeps_unmapped_device_ptr;
}

static inline void return_device_addresses(const struct construct *construct, void **bases)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		const struct item *item = &construct->items[i];

		if (likely(!(item->type & MAP_RETURN)))
			continue;
		if (item->device_begin)
			bases[item->argument] = (void *)item_device_base(item);
		else
			bases[item->argument] =
				keeps_unmapped_pointers(construct) ? (void *)item->base : NULL;
	}
}

static void run(struct construct *construct, int64_t device, const struct map_list *list)
{
	struct item_store store;

	if (device == DEFAULT_DEVICE && construct->kind != CONSTRUCT_update && !construct->nowait)
		device = data_regions_device(construct, list);
	if (!construct_begin(construct, device)) {
		construct_end(construct);
		return;
	}
	items_collect(&store, construct, list);
	if (construct->kind == CONSTRUCT_enter_data) {
		map_enter(construct, 0);
		return_device_addresses(construct, list->bases);
	} else if (construct->kind == CONSTRUCT_exit_data) {
		map_exit(construct);
	} else {
		map_update(construct);
	}
	claims_settle(construct);
	construct_end(construct);
	items_free(&store);
}

/*
 * The compiler has wrapped a nowait construct in a task, so it is correct to finish it here. Its
 * trailing dependence parameters are never read: some compilers do not pass them.
 */
#define DEFINE_FORM(name, construct_kind, is_nowait) \
	EXPORT void name##_mapper(const struct location *location, int64_t device, MAP_PARAMETERS, \
				  MAPPER_PARAMETERS) \
	{ \
		struct construct construct = {.kind = (construct_kind), \
					      .nowait = (is_nowait), \
					      .origin = ORIGIN(location)}; \
\
		run(&construct, device, &MAP_LIST(names, mappers)); \
	} \
	EXPORT void name(int64_t device, MAP_PARAMETERS) \
	{ \
		struct construct construct = { \
			.kind = (construct_kind), .nowait = (is_nowait), .origin = CALLER}; \
\
		run(&construct, device, &MAP_LIST(NULL, NULL)); \
	}

DEFINE_FORM(__tgt_target_data_begin, CONSTRUCT_enter_data, false)
DEFINE_FORM(__tgt_target_data_begin_nowait, CONSTRUCT_enter_data, true)
DEFINE_FORM(__tgt_target_data_end, CONSTRUCT_exit_data, false)
DEFINE_FORM(__tgt_target_data_end_nowait, CONSTRUCT_exit_data, true)
DEFINE_FORM(__tgt_target_data_update, CONSTRUCT_update, false)
DEFINE_FORM(__tgt_target_data_update_nowait, CONSTRUCT_update, true)
