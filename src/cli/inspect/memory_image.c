#include "src/cli/inspect/memory_image.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/message.h"

/* Also gives how many bytes follow in the same segment. */
static char *locate(const struct memory_image *memory, uint64_t address, uint64_t *room)
{
	const uint64_t length = g_mapped_file_get_length(memory->file);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(memory->elf, i, &segment); i++) {
		const uint64_t offset = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && offset < segment.p_filesz &&
		    range_fits(segment.p_offset, segment.p_filesz, length)) {
			*room = segment.p_filesz - offset;
			return g_mapped_file_get_contents(memory->file) + segment.p_offset + offset;
		}
	}
	return NULL;
}

const void *memory_image_bytes(const struct memory_image *memory, uint64_t address, uint64_t size)
{
	uint64_t room = 0;
	const char *bytes = locate(memory, address, &room);

	return size <= room ? bytes : NULL;
}

const char *memory_image_string(const struct memory_image *memory, uint64_t address)
{
	uint64_t room = 0;
	const char *bytes = locate(memory, address, &room);

	return bytes && memchr(bytes, '\0', room) ? bytes : NULL;
}

static void relocate(const struct memory_image *memory, const struct elf_symbols *symbols,
		     const GElf_Rela *relocation)
{
	const uint32_t type = GELF_R_TYPE(relocation->r_info);
	uint64_t room = 0;
	char *word = locate(memory, relocation->r_offset, &room);
	GElf_Sym symbol;

	if ((type != R_X86_64_RELATIVE && type != R_X86_64_64) || room < sizeof(uint64_t))
		return;
	elf_symbols_read(symbols, GELF_R_SYM(relocation->r_info), &symbol);

	const uint64_t value = symbol.st_value + (uint64_t)relocation->r_addend;

	memcpy(word, &value, sizeof(value));
}

static void relocate_all(const struct memory_image *memory)
{
	const struct elf_symbols symbols = elf_symbols_open(memory->elf, SHT_DYNSYM);
	Elf_Data *data = elf_getdata(elf_file_section(memory->elf, ".rela.dyn"), NULL);
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++)
		relocate(memory, &symbols, &relocation);
}

static GMappedFile *map_privately(const char *path, GError **error)
{
	const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0) {
		fail_with(error, "cannot read %s: %s", path, g_strerror(errno));
		return NULL;
	}

	GMappedFile *file = g_mapped_file_new_from_fd(descriptor, TRUE, NULL);

	close(descriptor);
	if (!file)
		fail_with(error, "%s is not a regular file; name a program or a shared library",
			  path);
	return file;
}

static gboolean check_header(Elf *elf, const char *path, GError **error)
{
	GElf_Ehdr header;
	size_t sections = 0;

	if (!gelf_getehdr(elf, &header) || header.e_type == ET_REL)
		return fail_with(error,
				 "%s is not a linked ELF file; name a program or a shared library, "
				 "not a script, an object file or an archive",
				 path);
	if (header.e_machine != EM_X86_64 || gelf_getclass(elf) != ELFCLASS64)
		return fail_with(error, "%s is not for x86-64; name a program for the host", path);
	if (elf_getshdrnum(elf, &sections) || !sections)
		return fail_with(error, "%s is truncated or has lost its sections; rebuild it",
				 path);
	return TRUE;
}

gboolean memory_image_open(struct memory_image *memory, const char *path, GError **error)
{
	*memory = (struct memory_image){.file = map_privately(path, error)};
	if (!memory->file)
		return FALSE;
	memory->elf = elf_file_from_path(path);
	if (!check_header(memory->elf, path, error))
		return FALSE;
	relocate_all(memory);
	return TRUE;
}

void memory_image_close(struct memory_image *memory)
{
	elf_end(memory->elf);
	g_clear_pointer(&memory->file, g_mapped_file_unref);
}
