#include <stdlib.h>

#include "src/runtime/emit.h"
#include "src/runtime/symbols/facts.h"
#include "src/runtime/symbols/library_file.h"

struct numbering {
	const struct library *library;
	uint32_t units;
};

static void emit_unit(void *context, const struct unit *unit)
{
	struct numbering *numbering = context;
	const struct library *library = numbering->library;

	numbering->units++;
	EMIT(unit, .library = library->id, .unit = numbering->units, .file = unit->file,
	     .first = unit->count ? library->entries[unit->first].id : 0,
	     .entries = (uint32_t)unit->count, .flags = unit->flags, .exact = unit->is_exact);
}

void symbol_facts_visit_units(const struct library *library, unit_visitor *visit, void *context)
{
	struct unit_entry *entries = must_allocate(library->entry_count + 1, sizeof(*entries));
	Elf *elf = library_file_open(library);

	for (size_t i = 0; i < library->entry_count; i++)
		entries[i] = (struct unit_entry){library->entries[i].name,
						 library->entries[i].requires_flags};
	units_visit(elf, entries, library->entry_count, visit, context);
	elf_end(elf);
	free(entries);
}

void symbol_facts_emit_library(const struct library *library)
{
	symbol_facts_visit_units(library, emit_unit, &(struct numbering){library, 0});
}
