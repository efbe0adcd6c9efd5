#include "src/cli/engine/stand_in.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/binary/elf_file.h"
#include "src/trace/files.h"
#include "src/util/for_each.h"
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

static char *make_copy(const char *word, const char *folder)
{
	g_autofree char *found = g_find_program_in_path(word);
	g_autofree char *path = found ? realpath(found, NULL) : NULL;
	const off_t name = path ? find_section_name(path) : 0;
	g_autofree char *copy = name ? g_strconcat(folder, ENGINE_STAND_IN, path, NULL) : NULL;

	if (!copy)
		return NULL;
	if (!write_copy(path, copy, name)) {
		unlink(copy);
		return NULL;
	}

	g_autofree char *parent = g_path_get_dirname(copy);

	link_neighbours(copy);
	if (engine_original_path(parent) != parent)
		link_neighbours(parent);
	return g_steal_pointer(&copy);
}

static gboolean is_wrapper(const char *word)
{
	return g_regex_match_simple(
		"^((/usr)?/bin/)?(env|taskset|numactl|nice|timeout|prlimit|stdbuf|time)$", word, 0,
		0);
}

/* After such a word of env's, a program's name may mean another file than it does here. */
static gboolean changes_lookup(const char *wrapper, const char *word)
{
	return g_str_has_suffix(wrapper, "env") &&
	       g_regex_match_simple("^(PATH=|-[CS]|--chdir|--split)", word, 0, 0);
}

/* The word that names the program, or NULL. */
static char **find_program(char **words)
{
	const char *wrapper = NULL;

	for (; *words && !(wrapper && changes_lookup(wrapper, *words)); words++) {
		g_autofree char *found = g_find_program_in_path(*words);

		if (is_wrapper(*words))
			wrapper = *words;
		else if (found || !wrapper)
			return words;
	}
	return NULL;
}

char *stand_in_make(char **command, const char *folder)
{
	char **word = find_program(command);
	char *copy = word ? make_copy(*word, folder) : NULL;

	if (copy) {
		g_free(*word);
		*word = g_strdup(copy);
	}
	return copy;
}

/* mv also moves a folder to another file system. The program may have meant to rename the file that
 * is in the way, and has renamed only our link, so that file is kept. */
static gboolean move(const char *from, const char *to)
{
	const char *words[] = {"mv", "-fT", "--backup=numbered", "--", from, to, NULL};
	int status;

	return g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
			    &status, NULL) &&
	       !status;
}

static gboolean return_files(const char *folder, const char *copy)
{
	g_autoptr(GPtrArray) names = files_named(folder, "*");
	gboolean has_all = TRUE;

	g_ptr_array_extend_and_steal(names, files_named(folder, ".*"));
	FOR_EACH(const char, name, names) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *target = g_file_read_link(path, NULL);
		const char *original = engine_original_path(path);

		if (g_str_equal(path, copy) || !g_strcmp0(target, original))
			continue;
		if (!target && g_file_test(path, G_FILE_TEST_IS_DIR) &&
		    g_file_test(original, G_FILE_TEST_IS_DIR))
			has_all &= return_files(path, copy);
		else
			has_all &= move(path, original);
	}
	return has_all;
}

gboolean stand_in_return_files(const char *copy, const char *folder)
{
	g_autofree char *root = g_strconcat(folder, ENGINE_STAND_IN, NULL);

	if (return_files(root, copy))
		return TRUE;

	g_autofree char *kept = g_dir_make_tmp("offtrace-kept-XXXXXX", NULL);
	const gboolean is_kept = kept && !rename(root, kept);

	g_printerr("offtrace: some files that the program wrote beside itself are still below %s\n",
		   is_kept ? kept : root);
	return is_kept;
}
