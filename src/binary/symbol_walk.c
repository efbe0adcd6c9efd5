#include "src/binary/symbol_walk.h"

#include <string.h>

struct symbol_walk symbol_walk_start(Elf *elf)
{
	struct symbol_walk walk = {elf_symbols_open(elf, SHT_SYMTAB), 0, ""};

	if (!walk.table.count)
		walk.table = elf_symbols_open(elf, SHT_DYNSYM);
	return walk;
}

bool symbol_walk_next(struct symbol_walk *walk, struct symbol *symbol)
{
	while (++walk->index < walk->table.count) {
		const GElf_Sym *elf = &symbol->elf;

		symbol->name = elf_symbols_read(&walk->table, walk->index, &symbol->elf);
		symbol->file = GELF_ST_BIND(elf->st_info) == STB_LOCAL ? walk->file : "";
		if (GELF_ST_TYPE(elf->st_info) == STT_FILE)
			walk->file = symbol->name;
		else if (!symbol_is_defined(symbol) ||
			 (elf->st_size &&
			  (symbol_is_function(symbol) || GELF_ST_TYPE(elf->st_info) == STT_OBJECT)))
			return true;
	}
	return false;
}

bool symbol_is_constant(Elf *elf, const struct symbol *symbol)
{
	Elf_Scn *section = elf_getscn(elf, symbol->elf.st_shndx);
	GElf_Shdr header;

	return gelf_getshdr(section, &header) &&
	       (!(header.sh_flags & SHF_WRITE) || section == elf_file_section(elf, ".data.rel.ro"));
}

bool symbol_is_compiler_made(const struct symbol *symbol)
{
	const char *name = symbol->name;

	return name[0] == '.' || strchr(name, '$') || !strncmp(name, "__", 2) ||
	       !strncmp(name, "_ZT", 3) || !strncmp(name, "_ZG", 3) ||
	       !strncmp(name, "_ZN4ompx", 8) || !strcmp(symbol->file, "crtstuff.c");
}
