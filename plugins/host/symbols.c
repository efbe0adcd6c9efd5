#include "plugins/host/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "src/binary/entry_table.h"

static void add_exported(struct symbols *symbols, const struct elf_symbols *exported,
			 uintptr_t bias)
{
	GElf_Sym symbol;

	for (size_t i = 0; i < exported->count; i++) {
		const char *name = elf_symbols_read(exported, i, &symbol);

		if (symbol.st_shndx != SHN_UNDEF)
			symbols->list[symbols->count++] =
				(struct symbol){name, 0, bias + symbol.st_value, symbol.st_size};
	}
}

/* Clang 14 exports neither statics nor constructors, but lists them in a table like the host's. */
static struct entry_table own_entry_table(Elf *elf, uintptr_t bias)
{
	Elf_Scn *section = elf_file_section(elf, "omp_offloading_entries");
	struct entry_table table = {0};
	GElf_Shdr header;

	if (section && gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC))
		entry_table_open(&table, (const void *)(bias + header.sh_addr), header.sh_size);
	return table;
}

static void add_listed(struct symbols *symbols, const struct entry_table *table)
{
	struct entry_record record;

	for (size_t i = 0; i < table->count; i++) {
		if (entry_table_read(table, i, &record) && record.name && record.host)
			symbols->list[symbols->count++] = (struct symbol){
				(const char *)record.name, i + 1, record.host, record.size};
	}
}

static int compare(const void *left, const void *right)
{
	const struct symbol *a = left;
	const struct symbol *b = right;
	const int order = strcmp(a->name, b->name);

	return order ? order : (a->order > b->order) - (a->order < b->order);
}

bool symbols_read(struct symbols *symbols, Elf *elf, uintptr_t bias)
{
	const struct elf_symbols exported = elf_symbols_open(elf, SHT_DYNSYM);
	const struct entry_table table = own_entry_table(elf, bias);

	symbols->count = 0;
	symbols->list = calloc(exported.count + table.count + 1, sizeof(*symbols->list));
	if (!symbols->list)
		return false;
	add_exported(symbols, &exported, bias);
	add_listed(symbols, &table);
	qsort(symbols->list, symbols->count, sizeof(*symbols->list), compare);
	return true;
}

static int compare_name(const void *name, const void *symbol)
{
	return strcmp(name, ((const struct symbol *)symbol)->name);
}

const struct symbol *symbols_find(const struct symbols *symbols,
				  const struct offtrace_symbol *wanted)
{
	const struct symbol *end = symbols->list + symbols->count;
	const struct symbol *first = bsearch(wanted->name, symbols->list, symbols->count,
					     sizeof(*symbols->list), compare_name);

	if (!first)
		return NULL;
	while (first > symbols->list && !compare_name(wanted->name, first - 1))
		first--;

	const struct symbol *listed = first->order ? first : first + 1;
	size_t listed_count = 0;

	while (listed + listed_count < end && !compare_name(wanted->name, listed + listed_count))
		listed_count++;
	/* Only the table's order tells namesakes apart. */
	return listed_count > 1 && wanted->occurrence < listed_count ? listed + wanted->occurrence
								     : first;
}
