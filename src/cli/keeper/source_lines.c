#include "src/cli/keeper/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/binary/elf_file.h"

#define MERGED_CODE_LIMIT 64

struct binary {
	Dwfl *session;
	Dwfl_Module *module;	/* NULL if it cannot be read. */
	char build[BUILD_SIZE]; /* As a site event gives it. */
};

/* With an `fd` it reads and takes that. */
static struct binary *binary_open(const char *path, int fd)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct binary *binary = g_new0(struct binary, 1);
	Dwarf_Addr bias;

	binary->session = dwfl_begin(&callbacks);
	if (fd >= 0 || g_file_test(path, G_FILE_TEST_IS_REGULAR))
		binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
	dwfl_report_end(binary->session, NULL, NULL);
	build_from_file(binary->build,
			binary->module ? dwfl_module_getelf(binary->module, &bias) : NULL, path);
	return binary;
}

/* The ELF file at this address of the holder. What follows it in that section does no harm. */
static struct binary *binary_open_image(const struct binary *holder, Dwarf_Addr address)
{
	const int fd = memfd_create("image", MFD_CLOEXEC);
	Dwarf_Addr bias;
	Elf_Scn *section = dwfl_module_address_section(holder->module, &address, &bias);
	const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;

	if (data && data->d_buf && address < data->d_size)
		(void)!write(fd, (const char *)data->d_buf + address, data->d_size - address);
	return binary_open("", fd);
}

static void binary_close(void *data)
{
	struct binary *binary = data;

	dwfl_end(binary->session);
	g_free(binary);
}

/* clang writes no table of the units' address ranges, without which libdw finds no line itself. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr *address)
{
	Dwarf_Addr bias;

	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
		if (dwarf_haspc(unit, *address - bias) > 0) {
			*address -= bias;
			return unit;
		}
	return NULL;
}

struct line {
	const char *file;
	int number, column;
};

static int number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return (int)number;
}

/* Walks down to the address. Of the calls that were inlined there, the innermost of the user's
 * wins. */
static void find_inlined_call(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Files *files,
			      struct line *line)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);

		if (tag != DW_TAG_namespace && dwarf_haspc(&child, address) <= 0)
			continue;

		const char *file =
			tag == DW_TAG_inlined_subroutine
				? dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL,
						NULL)
				: NULL;

		if (file && !source_is_systems(file) && number_of(&child, DW_AT_call_line))
			*line = (struct line){file, number_of(&child, DW_AT_call_line),
					      number_of(&child, DW_AT_call_column)};
		find_inlined_call(&child, address, files, line);
	}
}

static void add_line(json_t *place, Dwfl_Module *module, Dwarf_Addr address)
{
	Dwarf_Die *unit = find_unit(module, &address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	struct line line = {.file = row ? dwarf_linesrc(row, NULL, NULL) : NULL};
	Dwarf_Files *files;

	if (!line.file)
		return;
	dwarf_lineno(row, &line.number);
	dwarf_linecol(row, &line.column);
	if ((source_is_systems(line.file) || !line.number) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		find_inlined_call(unit, address, files, &line);
	/* Code that the optimiser has merged has no line, so the nearest before it must do. */
	for (Dwarf_Addr back = 1; !line.number && back < MERGED_CODE_LIMIT; back++)
		if ((row = dwarf_getsrc_die(unit, address - back)) &&
		    !g_strcmp0(dwarf_linesrc(row, NULL, NULL), line.file))
			dwarf_lineno(row, &line.number);
	if (line.number)
		json_object_update_new(place,
				       json_pack("{so si si}", "file", side_text(line.file), "line",
						 line.number, "column", line.column));
}

static void add_function(json_t *place, const char *symbol)
{
	if (!symbol)
		return;

	g_autofree char *readable = cplus_demangle(symbol, DMGL_AUTO);

	json_object_set_new(place, "function", side_text(readable ?: symbol));
}

static void resolve(json_t *place, Dwfl_Module *module, Dwarf_Addr start)
{
	/* The call is the instruction before the one returned to. */
	Dwarf_Addr call = json_integer_value(json_object_get(place, "offset")) - start - 1;

	add_line(place, module, call);
	add_function(place, dwfl_module_addrname(module, call));
}

static void resolve_in_image(json_t *place, const struct binary *holder, Dwarf_Addr start)
{
	struct binary *image = binary_open_image(holder, start);

	if (image->module)
		resolve(place, image->module, start);
	binary_close(image);
}

void source_lines_resolve(json_t *addresses)
{
	g_autoptr(GHashTable) binaries =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, binary_close);

	/* Or libdw would ask a server about the user's binaries, and wait for it. */
	g_unsetenv("DEBUGINFOD_URLS");
	for (size_t i = 0; i < json_array_size(addresses); i++) {
		json_t *place = json_array_get(addresses, i);
		const char *path = side_get_text(place, "object");
		const char *build = side_get_text(place, "build");
		const Dwarf_Addr image = json_integer_value(json_object_get(place, "image"));
		struct binary *binary = g_hash_table_lookup(binaries, path);

		if (!binary) {
			binary = binary_open(path, -1);
			g_hash_table_insert(binaries, (char *)path, binary);
		}
		if (*build && !g_str_equal(build, binary->build))
			json_object_set_new(place, "rebuilt", json_true());
		else if (binary->module && image)
			resolve_in_image(place, binary, image);
		else if (binary->module)
			resolve(place, binary->module, 0);
	}
}
