#include "cubin.h"

#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "src/binary/device_image.h"
#include "src/binary/elf_file.h"

/* Sorted by name: each of an image's thousands of kernels looks up two variables. */
struct cubin {
	Elf *elf;
	size_t count;
	struct cubin_symbol symbols[];
};

bool cubin_read_sm(const struct offtrace_image *image, int *sm, struct offtrace_error *error)
{
	if (image->size < sizeof(Elf64_Ehdr))
		return error_set(error, "it is too short to be a cubin");
	*sm = (int)cubin_sm_number(image->bytes);
	return true;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct cubin_symbol *)left)->name,
		      ((const struct cubin_symbol *)right)->name);
}

static void index_symbols(struct cubin *cubin, const struct elf_symbols *table)
{
	for (size_t i = 0; i < table->count; i++) {
		GElf_Sym symbol;
		const char *name = elf_symbols_read(table, i, &symbol);

		if (symbol.st_shndx != SHN_UNDEF)
			cubin->symbols[cubin->count++] = (struct cubin_symbol){
				name, i, elf_symbol_bytes(cubin->elf, &symbol), symbol.st_size};
	}
	qsort(cubin->symbols, cubin->count, sizeof(cubin->symbols[0]), compare_names);
}

struct cubin *cubin_open(const struct offtrace_image *image, struct offtrace_error *error)
{
	Elf *elf = elf_file_from_memory(image->bytes, image->size);
	struct elf_symbols table =
		elf ? elf_symbols_open(elf, SHT_SYMTAB) : (struct elf_symbols){0};
	struct cubin *cubin = NULL;

	if (table.count)
		cubin = host_allocate(sizeof(*cubin) + table.count * sizeof(cubin->symbols[0]),
				      error);
	else
		error_set(error, "the cubin is damaged: it has no symbol table");
	if (!cubin) {
		elf_end(elf);
		return NULL;
	}
	cubin->elf = elf;
	index_symbols(cubin, &table);
	return cubin;
}

void cubin_close(struct cubin *cubin)
{
	elf_end(cubin->elf);
	free(cubin);
}

const struct cubin_symbol *cubin_find(const struct cubin *cubin, const char *name)
{
	const struct cubin_symbol key = {.name = name};

	return bsearch(&key, cubin->symbols, cubin->count, sizeof(key), compare_names);
}

const struct cubin_symbol *cubin_find_prefix(const struct cubin *cubin, const char *prefix,
					     size_t *count)
{
	const struct cubin_symbol *first = NULL;

	*count = 0;
	for (size_t i = 0; i < cubin->count; i++)
		if (strncmp(cubin->symbols[i].name, prefix, strlen(prefix)) == 0 && (*count)++ == 0)
			first = &cubin->symbols[i];
	return first;
}

static bool is_loaded(Elf *elf, size_t section)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_getscn(elf, section), &header) && (header.sh_flags & SHF_ALLOC);
}

static bool has_relocation(Elf_Data *data, size_t symbol)
{
	GElf_Rela relocation;

	for (size_t i = 0; data && elf_relocation_read(data, i, &relocation); i++)
		if (GELF_R_SYM(relocation.r_info) == symbol)
			return true;
	return false;
}

bool cubin_refers_to(const struct cubin *cubin, const char *name)
{
	const struct cubin_symbol *symbol = cubin_find(cubin, name);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; symbol && (section = elf_nextscn(cubin->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
		    is_loaded(cubin->elf, header.sh_info) &&
		    has_relocation(elf_getdata(section, NULL), symbol->index))
			return true;
	return false;
}
