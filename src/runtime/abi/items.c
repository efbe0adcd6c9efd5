/* From the compiler's arrays and mappers to a construct's items. */
#include <stdlib.h>
#include <string.h>

#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/fortran_items.h"
#include "src/runtime/abi/strided_items.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/read_only.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/loader/static_globals.h"

#define COMPILER_BITS 0xffff
#define NON_CONTIGUOUS (INT64_C(1) << 44)
#define MEMBER_OF_SHIFT 48

/* A clause's modifiers hold for all that its mapper maps, but the compiler leaves them out. */
#define INHERITED (MAP_ALWAYS | MAP_DELETE | MAP_CLOSE | MAP_HOLD)

typedef void mapper_function(void *handle, void *base, void *begin, int64_t size, int64_t type,
			     const char *name);

struct expansion {
	struct item original;
	bool has_components;
};

static inline uint32_t type_of(int64_t compiler_type)
{
	return (uint32_t)(compiler_type & COMPILER_BITS) |
	       ((uint64_t)compiler_type >> MEMBER_OF_SHIFT ? MAP_MEMBER : 0) |
	       (compiler_type & NON_CONTIGUOUS ? MAP_STRIDED : 0);
}

static COLD void grow(struct item_store *store)
{
	struct construct *construct = store->construct;
	const bool is_inline = construct->items == store->inline_items;

	store->capacity *= 4;
	construct->items = must_resize(is_inline ? NULL : construct->items, store->capacity,
				       sizeof(struct item));
	if (is_inline)
		memcpy(construct->items, store->inline_items, sizeof(store->inline_items));
}

static inline struct item *append(struct item_store *store)
{
	struct construct *construct = store->construct;

	if (unlikely(construct->item_count == store->capacity))
		grow(store);
	return &construct->items[construct->item_count++];
}

void item_fail_on_size(struct item item, const char *fault)
{
	struct text text = TEXT_ON_STACK(512);

	item_describe(&text, &item);
	failure_abort(FAILURE(ERROR_bad_argument, .variable = site_of_variable(item.name)->id,
			      .host = item.begin, .size = item.size),
		      "%s %s; check the section's bounds", text.bytes, fault);
}

static inline void check_size(const struct item *item)
{
	if (unlikely((int64_t)item->size < 0))
		item_fail_on_size(*item, "has a negative size");
	if (unlikely(item->begin + item->size < item->begin) && !(item->type & MAP_LITERAL))
		item_fail_on_size(*item, "reaches past the end of memory");
}

static inline uintptr_t pointer_at(uintptr_t address)
{
	uintptr_t value;

	memcpy(&value, (const void *)address, sizeof(value));
	return value;
}

/* The pointee is counted even where the pointer is a member. Leaving needs no base. */
static void split_pointer(struct item_store *store)
{
	struct item *pointee = append(store);
	struct item *pointer = pointee - 1;
	const uint32_t kept = MAP_MEMBER | MAP_COMPONENT | MAP_IMPLICIT | (INHERITED & ~MAP_ALWAYS);

	*pointee = *pointer;
	pointer->begin = pointer->base;
	pointer->size = sizeof(void *);
	pointer->type = MAP_POINTER | (pointer->type & kept);
	pointee->type &= ~MAP_MEMBER;
	pointee->base = store->construct->kind == CONSTRUCT_exit_data ? pointee->begin
								      : pointer_at(pointer->base);
}

static inline void complete_motion(struct construct *construct, struct item *item)
{
	if (unlikely((item->type & MAP_STRIDED) ||
		     (item->name && (item->type & (MAP_TO | MAP_FROM)) &&
		      site_of_variable(item->name)->has_stride &&
		      !site_of_variable(item->name)->is_fortran)))
		strided_item_complete(construct, item);
}

/* The compiler maps a constant `tofrom` like any variable, though nothing can have changed it. */
static inline void spare_constant(struct item *item)
{
	if ((item->type & (MAP_TO | MAP_FROM)) == (MAP_TO | MAP_FROM) && item->size &&
	    unlikely(memory_is_read_only(item->begin)))
		item->type &= ~MAP_FROM;
}

/* Completes the item that was appended last. */
static inline void complete(struct item_store *store, struct item *item)
{
	struct construct *construct = store->construct;

	check_size(item);
	if (unlikely(static_globals_may_exist()))
		static_globals_bind(construct, item);
	if ((item->type & (MAP_PTR_AND_OBJ | MAP_LITERAL | MAP_STRIDED)) == MAP_PTR_AND_OBJ) {
		split_pointer(store);
		item = &construct->items[construct->item_count - 1];
	}
	if (construct->kind == CONSTRUCT_update)
		complete_motion(construct, item);
	else
		spare_constant(item);
}

void items_push_component(struct item_store *store, void *base, void *begin, int64_t size,
			  int64_t compiler_type, const char *name)
{
	const struct item *original = &store->expansion->original;
	struct item *item = append(store);
	uint32_t type = type_of(compiler_type) & ~(MAP_PARAM | MAP_RETURN);

	type |= MAP_COMPONENT | (original->type & INHERITED);
	/* The first component stands for the clause's own item. */
	if (!store->expansion->has_components)
		type |= original->type &
			(MAP_PRESENT | (original->type & MAP_PTR_AND_OBJ ? 0 : MAP_MEMBER));
	*item = (struct item){
		.base = (uintptr_t)base,
		.begin = (uintptr_t)begin,
		.size = (uint64_t)size,
		.name = store->expansion->has_components || !original->name ? name : original->name,
		.type = type,
		.argument = original->argument};
	store->expansion->has_components = true;
	complete(store, item);
}

/*
 * Mappers add this to a 16-bit parent index, which a true count would overflow in a long array.
 * All that the runtime reads from that index is whether it is 0.
 */
int64_t items_count_components(const struct item_store *store)
{
	return store->expansion->has_components;
}

static void expand(struct item_store *store, struct item *item, const struct map_list *list)
{
	const uint32_t i = item->argument;
	struct expansion expansion = {.original = *item};

	check_size(item);
	if ((item->type & MAP_PTR_AND_OBJ) && (item->type & (MAP_PARAM | MAP_RETURN)))
		item->base = pointer_at(item->base);
	item->type = (item->type & ~MAP_STRIDED) | MAP_EXPANDED;
	store->expansion = &expansion;
	((mapper_function *)list->mappers[i])(store, list->bases[i], list->begins[i],
					      list->sizes[i], list->types[i],
					      expansion.original.name);
	store->expansion = NULL;
}

static inline bool has_mapper(const struct map_list *list, const struct item *item)
{
	return list->mappers && list->mappers[item->argument] &&
	       !(item->type & (MAP_LITERAL | MAP_FIRSTPRIVATE | MAP_ATTACH));
}

/* Whether the argument names the pointer that clang 22 attaches to the pointee before `attach`. */
static bool holds_pointer(const struct map_list *list, uint32_t argument, uint32_t attach)
{
	return attach < list->count && (list->types[attach] & MAP_ATTACH) &&
	       !(list->types[argument] & (MAP_ATTACH | MAP_LITERAL | MAP_FIRSTPRIVATE)) &&
	       (uintptr_t)list->bases[attach] - (uintptr_t)list->begins[argument] <
		       (uint64_t)list->sizes[argument];
}

/* A kernel would reach the host's data through a struct that is not close, and miss the copy. */
static COLD void drop_lone_close(struct item *item, const struct map_list *list)
{
	const uint64_t parent = ((uint64_t)list->types[item->argument] >> MEMBER_OF_SHIFT) - 1;

	for (uint32_t i = 0; requires_unified_memory() && i < list->count; i++) {
		if (!(list->types[i] & MAP_CLOSE) &&
		    (i == parent || holds_pointer(list, i, item->argument + 1)))
			item->type &= ~MAP_CLOSE;
	}
}

void items_collect(struct item_store *store, struct construct *construct,
		   const struct map_list *list)
{
	store->construct = construct;
	store->capacity = INLINE_ITEMS;
	construct->items = store->inline_items;
	for (uint32_t i = 0; i < list->count; i++) {
		struct item *item = append(store);

		*item = (struct item){.base = (uintptr_t)list->bases[i],
				      .begin = (uintptr_t)list->begins[i],
				      .size = (uint64_t)list->sizes[i],
				      .name = list->names ? list->names[i] : NULL,
				      .type = type_of(list->types[i]),
				      .argument = i};
		if (unlikely(item->type & MAP_CLOSE))
			drop_lone_close(item, list);
		if (unlikely(has_mapper(list, item)))
			expand(store, item, list);
		else
			complete(store, item);
	}
	if (unlikely(load_relaxed(&fortran_is_present)))
		fortran_items_complete(construct);
}

void items_free(const struct item_store *store)
{
	if (store->construct->items != store->inline_items)
		free(store->construct->items);
}
