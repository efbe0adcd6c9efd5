#include "src/cli/engine/stand_in.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/binary/elf_file.h"
#include "src/trace/files.h"
#include "tracepoints/engine_protocol.h"

static gboolean has_several_units(Elf *elf)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	Dwarf_Off offset = 0;
	int count = 0;

	while (dwarf && count < 2 && !dwarf_nextcu(dwarf, offset, &offset, NULL, NULL, NULL, NULL))
		count++;
	dwarf_end(dwarf);
	return count == 2;
}

/* Where the file has the name of the section that must be hidden, or 0. Only clang makes that
 * other. */
static off_t find_section_name(const char *path)
{
	Elf *elf = elf_file_from_path(path);
	Elf_Scn *section = elf && elf_file_section(elf, ".debug_str_offsets")
				   ? elf_file_section(elf, ".debug_abbrev")
				   : NULL;
	GElf_Shdr header, names;
	size_t index;
	off_t offset = 0;

	if (section && gelf_getshdr(section, &header) && !elf_getshdrstrndx(elf, &index) &&
	    gelf_getshdr(elf_getscn(elf, index), &names) && has_several_units(elf))
		offset = (off_t)(names.sh_offset + header.sh_name);
	elf_end(elf);
	return offset;
}

/* Fills the folder of `copy` with links to the original's neighbours, for $ORIGIN and its like. */
static void link_neighbours(const char *copy)
{
	g_autofree char *folder = g_path_get_dirname(copy);
	g_autofree char *original = g_path_get_dirname(engine_original_path(copy));
	g_autoptr(GDir) listing = g_dir_open(original, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *target = g_build_filename(original, name, NULL);
		g_autofree char *link = g_build_filename(folder, name, NULL);

		(void)!symlink(target, link);
	}
}

/* A program without a build id is known by its time. */
static gboolean write_copy(const char *path, const char *copy, off_t name)
{
	struct stat status;
	const int fd = !stat(path, &status) && files_copy(path, copy, NULL)
			       ? open(copy, O_WRONLY | O_CLOEXEC)
			       : -1;

	if (fd < 0)
		return FALSE;

	const gboolean is_written =
		pwrite(fd, "_", 1, name) == 1 && !fchmod(fd, S_IRWXU) &&
		!futimens(fd, (const struct timespec[]){status.st_atim, status.st_mtim});

	return !close(fd) && is_written && !access(copy, X_OK);
}

char *stand_in_make(const char *word, const char *folder)
{
	g_autofree char *found = g_find_program_in_path(word);
	g_autofree char *path = found ? realpath(found, NULL) : NULL;
	const off_t name = path ? find_section_name(path) : 0;
	g_autofree char *copy = name ? g_strconcat(folder, ENGINE_STAND_IN, path, NULL) : NULL;

	/* Another word's copy may have put a link in the way, which leads to the user's own files.
	 */
	if (!copy || g_file_test(copy, G_FILE_TEST_EXISTS) || !write_copy(path, copy, name))
		return NULL;

	g_autofree char *parent = g_path_get_dirname(copy);

	link_neighbours(copy);
	if (engine_original_path(parent) != parent)
		link_neighbours(parent);
	return g_steal_pointer(&copy);
}
