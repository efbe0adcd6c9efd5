/*
 * A record of the compiler's is {lower bound, count, step}, and an array of them ends with one for
 * the element. Up to clang 22 the bound counts elements and the last is {0, 1, size}; from 23 on it
 * counts bytes and the last is {0, size, 1}.
 */
#include "src/runtime/abi/strided_items.h"

#include <stdlib.h>
#include <string.h>

#include "src/binary/subscripts.h"
#include "src/runtime/abi/abi.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/pointer_map.h"
#include "src/runtime/mapping/mapping_table.h"

#define FIRST_CLANG_IN_BYTES 23

struct section {
	struct construct *construct;
	struct item *item;
	const char *text;
	struct subscripts subscripts;
	size_t leading; /* The plain subscripts before the first section. */
	struct stride *records;
	size_t count;
};

static bool is_first_report(struct construct *construct, const struct item *item)
{
	static struct pointer_map reported;
	const uintptr_t key = (uintptr_t)site_bare(construct_site(construct))->id << 32 |
			      site_of_variable(item->name)->id | UINT32_C(1) << 31;

	if (pointer_map_get(&reported, key))
		return false;
	registry_lock();
	pointer_map_put(&reported, key, &reported);
	registry_unlock();
	return true;
}

static void report(struct construct *construct, const struct item *item, enum misdescription fault,
		   bool is_certain)
{
	static atomic_flag has_said = ATOMIC_FLAG_INIT;
	const struct site *variable = site_of_variable(item->name);

	if (!is_first_report(construct, item))
		return;
	EMIT(miscompiled_update, .site = construct_site(construct)->id, .variable = variable->id,
	     .fault = fault, .certain = is_certain);
	if (is_certain && !atomic_flag_test_and_set(&has_said))
		failure_report(
			FAILURE(ERROR_unsupported, .variable = variable->id),
			"%s is not copied as written, because this compiler misdescribes such a section; update one contiguous row at a time",
			*variable->name ? variable->name : "a section");
}

static void give_records(struct item *item, const struct stride *records, size_t count)
{
	item->begin = (uintptr_t)memcpy(must_allocate(count, sizeof(*records)), records,
					count * sizeof(*records));
	item->size = count;
	item->type |= MAP_STRIDED;
}

/* Up to clang 22, one dimension with a stride can come as that many adjacent elements. */
static void restore_stride(const struct section *section)
{
	const struct subscript *last = &section->subscripts.list[section->subscripts.count - 1];
	struct item *item = section->item;

	if (!item->size || last->extent == 1)
		return;
	if (last->extent <= 0 || last->stride <= 0 || item->size % (uint64_t)last->extent) {
		report(section->construct, item, LOST_stride, true);
		return;
	}

	const uint64_t element = item->size / (uint64_t)last->extent;
	const struct stride records[] = {
		{0, (uint64_t)last->extent, element * (uint64_t)last->stride}, {0, 1, element}};

	item->base = item->begin;
	give_records(item, records, LENGTH(records));
}

static bool is_last_record(const struct stride *record)
{
	return !record->offset && record->count && record->step &&
	       (record->count == 1 || record->step == 1);
}

/* Where the last length is computed, clang 22 and earlier give a row's bytes in place of this. */
static size_t count_records(const struct section *section)
{
	const struct stride *records = (const struct stride *)section->item->begin;
	const size_t in_text = section->subscripts.count - section->leading + 1;
	const uint64_t size = section->item->size;

	for (size_t count = 2; count <= MOST_SUBSCRIPTS + 1; count++) {
		const struct stride *last = &records[count - 1];

		if (is_last_record(last) &&
		    (count == size || (last->count == 1 && last[-1].count * last->step == size &&
				       (count == in_text || in_text == 1))))
			return count;
		if (count == size)
			break;
	}
	return 0;
}

static bool names_new_clang(const Elf_Data *comment)
{
	static const char mark[] = "clang version ";
	const char *end = (const char *)comment->d_buf + comment->d_size;

	for (const char *at = comment->d_buf; at && at < end && !end[-1]; at += strlen(at) + 1) {
		const char *version = strstr(at, mark);

		if (version && strtol(version + strlen(mark), NULL, 10) >= FIRST_CLANG_IN_BYTES)
			return true;
	}
	return false;
}

/* A data construct has no version, so the caller's file has to name its compiler. */
static bool is_from_new_clang(struct construct *construct)
{
	static struct pointer_map answers;
	static bool known[] = {false, true};
	const uintptr_t key = site_bare(construct_site(construct))->id;
	const bool *answer = pointer_map_get(&answers, key);

	if (answer)
		return *answer;

	const struct loaded_object object = loaded_object_at(construct->origin.caller);
	Elf *elf = elf_file_from_path(loaded_object_file(&object));
	const Elf_Data *comment = elf ? elf_getdata(elf_file_section(elf, ".comment"), NULL) : NULL;
	const bool is_new = comment && names_new_clang(comment);

	elf_end(elf);
	free(object.path);
	free(object.loader_name);
	registry_lock();
	pointer_map_put(&answers, key, &known[is_new]);
	registry_unlock();
	return is_new;
}

/* NULL without the text. */
static const struct subscript *subscript_of(const struct section *section, size_t dimension)
{
	return section->subscripts.count - section->leading + 1 == section->count
		       ? &section->subscripts.list[section->leading + dimension]
		       : NULL;
}

/* For bytes, both forms end alike. */
static bool counts_bytes(const struct section *section)
{
	const struct stride *last = &section->records[section->count - 1];

	if (last->count != last->step)
		return last->step == 1;
	for (size_t i = 0; i + 2 < section->count; i++) {
		const struct subscript *subscript = subscript_of(section, i);

		if (subscript && subscript->first > 0)
			return section->records[i].offset != (uint64_t)subscript->first;
	}
	return is_from_new_clang(section->construct);
}

/* The step includes the stride, which an outer dimension's bound must not be multiplied by. */
static void convert_bounds(const struct section *section)
{
	for (size_t i = 0; i + 1 < section->count; i++) {
		struct stride *record = &section->records[i];
		const struct subscript *subscript = subscript_of(section, i);
		const int64_t stride = subscript ? subscript->stride : BOUND_ABSENT;

		if (i + 2 == section->count) {
			record->offset *= record[1].step;
			break;
		}
		record->offset *= stride > 0 ? record->step / (uint64_t)stride : record->step;
		if (record->offset && stride == BOUND_COMPUTED)
			report(section->construct, section->item, LOST_lower_bound, true);
	}
}

/*
 * The base is the struct, and the array's place in it is left out. But the struct's own item begins
 * at the first element of its first member, and has one element's size if this is its only one.
 */
static void place_member(const struct section *section)
{
	const struct item *item = section->item, *parent = item - 1;
	uint64_t offset = 0;

	for (size_t i = 0; i < section->count; i++)
		offset += section->records[i].offset;
	if (!(parent->type & (MAP_MEMBER | MAP_STRIDED)) && parent->base == item->base &&
	    parent->size == section->records[section->count - 1].step) {
		section->records->offset += parent->begin - parent->base - offset;
		return;
	}
	while (parent > section->construct->items && (parent->type & MAP_MEMBER))
		parent--;
	if (parent->begin != item->base + offset)
		report(section->construct, item, LOST_member, true);
}

/* The expression that mapped the section's base, or "". */
static const char *name_at_base(const struct section *section)
{
	const struct construct *construct = section->construct;
	struct mapping *mapping =
		table_find(construct->thread, construct->device, section->item->base, 0);

	if (!mapping)
		return "";

	const uint32_t variable = mapping->variable, entry = mapping->entry;

	lock_release(&mapping->lock);
	return entry ? registry_entry_by_id(entry)->name : site_by_id(variable)->name;
}

/*
 * The subscripts of `m[1][0:2:2]` are lost if m is an array of arrays, and not if it is one of
 * pointers. The text is the same; but a pointer's row is not mapped as m or as a section of m.
 */
static void check_leading_subscripts(const struct section *section)
{
	const size_t start = section->subscripts.start;
	struct subscripts mapped;
	bool has_offset = false;

	for (size_t i = 0; i < section->leading; i++)
		has_offset |= section->subscripts.list[i].first != 0;
	if (!has_offset)
		return;

	const char *name = name_at_base(section);

	subscripts_parse(&mapped, name);
	if (!*name || (mapped.count && !mapped.list[0].is_section))
		return;
	report(section->construct, section->item, LOST_subscripts,
	       mapped.start == start && !strncmp(name, section->text, start));
}

/* Up to clang 19 a member's records take the place of the previous item's address. */
static void skip_garbled_member(const struct section *section)
{
	section->item[0].type &= ~(MAP_STRIDED | MAP_TO | MAP_FROM);
	section->item[-1].type &= ~(MAP_TO | MAP_FROM);
	report(section->construct, section->item, LOST_member, true);
}

static void read_records(struct section *section)
{
	struct item *item = section->item;

	if (!section->count)
		item_fail_on_size(*item, "is a strided section with too many or no dimensions");
	give_records(item, (const struct stride *)item->begin, section->count);
	section->records = (struct stride *)item->begin;
	for (size_t i = 0; i < section->count; i++) {
		if ((int64_t)section->records[i].count < 0 || (int64_t)section->records[i].step < 0)
			item_fail_on_size(*item,
					  "is a strided section with a negative length or stride");
	}

	struct stride *last = &section->records[section->count - 1];

	if (counts_bytes(section))
		*last = (struct stride){0, 1, last->count};
	else
		convert_bounds(section);
}

void strided_item_complete(struct construct *construct, struct item *item)
{
	struct section section = {construct, item, .text = site_of_variable(item->name)->name};
	const bool is_member = (item->type & MAP_MEMBER) && item != construct->items;

	subscripts_parse(&section.subscripts, section.text);
	if (!(item->type & MAP_STRIDED)) {
		restore_stride(&section);
		return;
	}
	while (section.leading < section.subscripts.count &&
	       !section.subscripts.list[section.leading].is_section)
		section.leading++;
	section.count = item->size ? count_records(&section) : 0;
	if (is_member && !section.count) {
		skip_garbled_member(&section);
		return;
	}
	read_records(&section);
	if (is_member)
		place_member(&section);
	else
		check_leading_subscripts(&section);
}

static bool is_wide(const struct subscript *subscript)
{
	return subscript->is_section &&
	       (subscript->first < 0 || subscript->first != subscript->extent);
}

/* The first dimension is the innermost. A range there may be the whole, for all that it says. */
void strided_item_check_fortran(struct construct *construct, const struct item *item)
{
	struct subscripts subscripts;

	subscripts_parse(&subscripts, site_of_variable(item->name)->name);
	for (size_t i = 0; i < subscripts.count; i++) {
		const struct subscript *subscript = &subscripts.list[i];

		if (subscript->stride > 1 && is_wide(subscript))
			report(construct, item, LOST_stride, true);
	}
	if (subscripts.count < 2 || !is_wide(&subscripts.list[1]))
		return;

	const struct subscript *inner = &subscripts.list[0];
	const uint64_t offset = item->begin - item->base;

	/* Whole columns begin at a multiple of a column's size. */
	if (inner->first >= 0 && inner->extent > 0 && subscripts.count == 2 &&
	    inner[1].first >= 0 && inner[1].extent > inner[1].first &&
	    (item->type & MAP_PTR_AND_OBJ || offset < UINT32_MAX) && item->size &&
	    offset % (item->size / (uint64_t)(inner[1].extent - inner[1].first + 1) ?: 1))
		report(construct, item, LOST_fortran_section, true);
}
