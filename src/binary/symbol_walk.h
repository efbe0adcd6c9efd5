/* The functions and variables of an ELF file, each with the source file that it is local to. */
#ifndef OFFTRACE_BINARY_SYMBOL_WALK_H
#define OFFTRACE_BINARY_SYMBOL_WALK_H

#include <stdint.h>

#include "src/binary/elf_file.h"

struct symbol {
	const char *name;
	const char *file; /* Empty unless the symbol is local, and the table says where. */
	GElf_Sym elf;
};

struct symbol_walk {
	struct elf_symbols table;
	size_t index;
	const char *file;
};

/* Over the full table, or in a stripped file the dynamic one. `elf` may be NULL. */
struct symbol_walk symbol_walk_start(Elf *elf);

/* Skips what is defined without a size, or is neither code nor data. */
bool symbol_walk_next(struct symbol_walk *walk, struct symbol *symbol);

static inline bool symbol_is_function(const struct symbol *symbol)
{
	return GELF_ST_TYPE(symbol->elf.st_info) == STT_FUNC;
}

static inline bool symbol_is_defined(const struct symbol *symbol)
{
	return symbol->elf.st_shndx != SHN_UNDEF;
}

/* Whether the program cannot change it, so that two copies of it do no harm. */
bool symbol_is_constant(Elf *elf, const struct symbol *symbol);

/* Strings, the state of the device's runtime and start files, C++ vtables and the like. */
bool symbol_is_compiler_made(const struct symbol *symbol);

#endif
