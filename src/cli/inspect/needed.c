#include "src/cli/inspect/needed.h"

#include <stdlib.h>
#include <string.h>

#include "src/util/for_each.h"

/* The strings of the dynamic section that have this tag. They belong to the Elf. */
static GPtrArray *dynamic_strings(Elf *elf, GElf_Sxword tag)
{
	Elf_Scn *section = elf_file_section(elf, ".dynamic");
	Elf_Data *data = elf_getdata(section, NULL);
	GPtrArray *strings = g_ptr_array_new();
	GElf_Shdr header;
	GElf_Dyn item;

	for (int i = 0; gelf_getshdr(section, &header) && gelf_getdyn(data, i, &item); i++) {
		char *string =
			item.d_tag == tag ? elf_strptr(elf, header.sh_link, item.d_un.d_val) : NULL;

		if (string)
			g_ptr_array_add(strings, string);
	}
	return strings;
}

static void add_folders(GString *folders, Elf *elf, GElf_Sxword tag)
{
	g_autoptr(GPtrArray) lists = dynamic_strings(elf, tag);

	FOR_EACH(const char, list, lists)
		g_string_append_printf(folders, ":%s", list);
}

/* In the loader's order. */
static GStrv search_folders(const struct binary *binary)
{
	g_autofree char *real_path = realpath(binary->path, NULL);
	g_autofree char *origin = g_path_get_dirname(real_path ? real_path : binary->path);
	g_autoptr(GString) folders = g_string_new(NULL);
	const char *from_environment = g_getenv("LD_LIBRARY_PATH");

	add_folders(folders, binary->memory.elf, DT_RPATH);
	g_string_append_printf(folders, ":%s", from_environment ? from_environment : "");
	add_folders(folders, binary->memory.elf, DT_RUNPATH);
	g_string_replace(folders, "${ORIGIN}", origin, 0);
	g_string_replace(folders, "$ORIGIN", origin, 0);
	return g_strsplit(folders->str, ":", -1);
}

static char *find_library(const char *name, char *const *folders)
{
	if (strchr(name, '/'))
		return g_strdup(name);
	for (; *folders; folders++) {
		g_autofree char *path = g_build_filename(*folders, name, NULL);

		if (**folders && g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	return NULL;
}

GPtrArray *needed_libraries(const struct binary *binary)
{
	g_autoptr(GPtrArray) names = dynamic_strings(binary->memory.elf, DT_NEEDED);
	g_auto(GStrv) folders = search_folders(binary);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	FOR_EACH(const char, name, names) {
		char *path = find_library(name, folders);

		if (path)
			g_ptr_array_add(paths, path);
	}
	return paths;
}
