#include "plugins/host/imports.h"

#include <sys/mman.h>
#include <unistd.h>

/* The loader may have made the page read-only. It stays writable, which harms nothing. */
static bool redirect(uint64_t *slot, offtrace_translator *translate, void *context)
{
	const uint64_t address = *slot ? translate(context, *slot) : 0;
	const uintptr_t page = (uintptr_t)slot & -(uintptr_t)getpagesize();

	if (!address)
		return true;
	if (mprotect((void *)page, (uintptr_t)(slot + 1) - page, PROT_READ | PROT_WRITE))
		return false;
	*slot = address;
	return true;
}

static bool is_imported_variable(const struct elf_symbols *symbols, const GElf_Rela *relocation)
{
	const uint64_t type = GELF_R_TYPE(relocation->r_info);
	GElf_Sym symbol;

	if (type != R_X86_64_GLOB_DAT && type != R_X86_64_64)
		return false;
	elf_symbols_read(symbols, GELF_R_SYM(relocation->r_info), &symbol);
	return symbol.st_shndx == SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_FUNC;
}

bool imports_translate(Elf *elf, uintptr_t bias, offtrace_translator *translate, void *context)
{
	const struct elf_symbols symbols = elf_symbols_open(elf, SHT_DYNSYM);
	Elf_Data *relocations = elf_getdata(elf_file_section(elf, ".rela.dyn"), NULL);
	GElf_Rela relocation;

	for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
		if (is_imported_variable(&symbols, &relocation) &&
		    !redirect((uint64_t *)(bias + relocation.r_offset), translate, context))
			return false;
	}
	return true;
}
