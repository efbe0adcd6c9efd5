/* Shorthands over libelf. End each Elf with elf_end; names and bytes last until then. */
#ifndef OFFTRACE_BINARY_ELF_FILE_H
#define OFFTRACE_BINARY_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>

/* Both give NULL for what is no ELF file. The bytes, 8-aligned, are borrowed and never written. */
Elf *elf_file_from_memory(const void *bytes, size_t size);
Elf *elf_file_from_path(const char *path);

/*
 * A build tells a file from its rebuilt self: it is the build id in hexadecimal, or without one the
 * time of the file's last change. build_from_notes leaves `build` alone if the segment has no id.
 */
#define BUILD_SIZE 160
void build_from_notes(char build[BUILD_SIZE], const unsigned char *notes, const GElf_Phdr *segment);
void build_from_time(char build[BUILD_SIZE], const char *path);
void build_from_file(char build[BUILD_SIZE], Elf *elf, const char *path); /* `elf` may be NULL. */

/* Like elf_file_from_path, but also NULL if the file is of another build. */
Elf *elf_file_of_build(const char *path, const char *build);

static inline bool range_fits(uint64_t offset, uint64_t length, uint64_t size)
{
	return offset <= size && length <= size - offset;
}

/* NULL if there is none. */
Elf_Scn *elf_file_section(Elf *elf, const char *name);

struct elf_symbols {
	Elf *elf;
	Elf_Data *data;
	size_t strings;
	size_t count;	    /* 0 if the file has no such table. */
	size_t file_offset; /* Of the table. */
};

/* `type` is SHT_SYMTAB or SHT_DYNSYM. */
struct elf_symbols elf_symbols_open(Elf *elf, GElf_Word type);

/* Returns the symbol's name; for an unreadable symbol, "" and zeros. */
const char *elf_symbols_read(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol);

/* An entry of a SHT_RELA or SHT_REL section. False after the last. */
bool elf_relocation_read(Elf_Data *data, size_t index, GElf_Rela *relocation);

/* The name of the symbol whose address the loader puts at this address of the file, or NULL. */
const char *elf_file_import(Elf *elf, GElf_Addr slot, GElf_Sym *symbol);

/* The symbol's st_size initial bytes, or NULL if the file does not hold them. */
const void *elf_symbol_bytes(Elf *elf, const GElf_Sym *symbol);

#endif
