#include "src/binary/elf_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static void declare_version(void)
{
	elf_version(EV_CURRENT);
}

static void start_libelf(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, declare_version);
}

static Elf *unless_other_kind(Elf *elf)
{
	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *elf_file_from_memory(const void *bytes, size_t size)
{
	start_libelf();
	return unless_other_kind(elf_memory((char *)bytes, size));
}

Elf *elf_file_from_path(const char *path)
{
	const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0)
		return NULL;
	start_libelf();

	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

	if (elf)
		elf_cntl(elf, ELF_C_FDREAD);
	close(descriptor);
	return unless_other_kind(elf);
}

/* By hand, since the notes may be in memory, and libelf reads only files. */
void build_from_notes(char build[BUILD_SIZE], const unsigned char *notes, const GElf_Phdr *segment)
{
	const size_t alignment = segment->p_align == 8 ? 8 : 4;
	GElf_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= segment->p_filesz;) {
		const unsigned char *name = notes + at + sizeof(note);

		memcpy(&note, notes + at, sizeof(note));

		const size_t value = roundup(at + sizeof(note) + note.n_namesz, alignment);

		at = roundup(value + note.n_descsz, alignment);
		if (note.n_type != NT_GNU_BUILD_ID || at > segment->p_filesz ||
		    note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(name, ELF_NOTE_GNU, note.n_namesz) != 0)
			continue;
		for (size_t i = 0; i < note.n_descsz && 2 * i + 2 < BUILD_SIZE; i++)
			snprintf(build + 2 * i, 3, "%02x", notes[value + i]);
		return;
	}
}

void build_from_time(char build[BUILD_SIZE], const char *path)
{
	struct stat file = {0};

	stat(path, &file);
	snprintf(build, BUILD_SIZE, "mtime:%ld.%09ld", file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

void build_from_file(char build[BUILD_SIZE], Elf *elf, const char *path)
{
	size_t size = 0;
	const unsigned char *bytes = (const void *)elf_rawfile(elf, &size);
	GElf_Phdr segment;

	*build = '\0';
	for (int i = 0; !*build && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE &&
		    range_fits(segment.p_offset, segment.p_filesz, size))
			build_from_notes(build, bytes + segment.p_offset, &segment);
	}
	if (!*build)
		build_from_time(build, path);
}

Elf *elf_file_of_build(const char *path, const char *build)
{
	Elf *elf = elf_file_from_path(path);
	char found[BUILD_SIZE];

	build_from_file(found, elf, path);
	if (!strcmp(found, build))
		return elf;
	elf_end(elf);
	return NULL;
}

Elf_Scn *elf_file_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		const char *found = gelf_getshdr(section, &header)
					    ? elf_strptr(elf, names, header.sh_name)
					    : NULL;

		if (found && !strcmp(found, name))
			break;
	}
	return section;
}

struct elf_symbols elf_symbols_open(Elf *elf, GElf_Word type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;

		Elf_Data *data = elf_getdata(section, NULL);

		if (data)
			return (struct elf_symbols){elf, data, header.sh_link,
						    data->d_size / sizeof(Elf64_Sym),
						    header.sh_offset};
	}
	return (struct elf_symbols){.elf = elf};
}

const char *elf_symbols_read(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol)
{
	const char *name = NULL;

	if (gelf_getsym(symbols->data, (int)index, symbol))
		name = elf_strptr(symbols->elf, symbols->strings, symbol->st_name);
	if (name)
		return name;
	*symbol = (GElf_Sym){0};
	return "";
}

const void *elf_symbol_bytes(Elf *elf, const GElf_Sym *symbol)
{
	Elf_Scn *section = symbol->st_shndx ? elf_getscn(elf, symbol->st_shndx) : NULL;
	const Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr header;

	if (!data || !data->d_buf || !gelf_getshdr(section, &header))
		return NULL;

	const GElf_Addr offset = symbol->st_value - header.sh_addr;

	if (!range_fits(offset, symbol->st_size, data->d_size))
		return NULL;
	return (const char *)data->d_buf + offset;
}

const char *elf_file_import(Elf *elf, GElf_Addr slot, GElf_Sym *symbol)
{
	const struct elf_symbols symbols = elf_symbols_open(elf, SHT_DYNSYM);
	GElf_Shdr header;
	GElf_Rela entry;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA
					 ? elf_getdata(section, NULL)
					 : NULL;

		for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
			const uint64_t type = GELF_R_TYPE(entry.r_info);

			if (entry.r_offset == slot &&
			    (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT))
				return elf_symbols_read(&symbols, GELF_R_SYM(entry.r_info), symbol);
		}
	}
	return NULL;
}

bool elf_relocation_read(Elf_Data *data, size_t index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, (int)index, relocation);
	if (!gelf_getrel(data, (int)index, &plain))
		return false;
	*relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
	return true;
}
