#include "src/cli/keeper/source_lines.h"

#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>

#include "src/binary/elf_file.h"

struct binary {
	Dwfl *session;
	Dwfl_Module *module;	/* NULL if it cannot be read. */
	char build[BUILD_SIZE]; /* As a site event gives it. */
};

static struct binary *binary_open(const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct binary *binary = g_new0(struct binary, 1);
	Dwarf_Addr bias;

	binary->session = dwfl_begin(&callbacks);
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		binary->module = dwfl_report_elf(binary->session, path, path, -1, 0, true);
	dwfl_report_end(binary->session, NULL, NULL);
	build_from_file(binary->build,
			binary->module ? dwfl_module_getelf(binary->module, &bias) : NULL, path);
	return binary;
}

static void binary_close(void *data)
{
	struct binary *binary = data;

	dwfl_end(binary->session);
	g_free(binary);
}

/* clang writes no table of the units' address ranges, without which libdw finds no line itself. */
static Dwarf_Line *find_line(Dwfl_Module *module, Dwarf_Addr address)
{
	Dwarf_Addr bias;

	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
		if (dwarf_haspc(unit, address - bias) > 0)
			return dwarf_getsrc_die(unit, address - bias);
	return NULL;
}

static void add_line(json_t *place, Dwarf_Line *line)
{
	const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
	int number = 0;
	int column = 0;

	if (!file || dwarf_lineno(line, &number) || !number)
		return;
	dwarf_linecol(line, &column);
	json_object_update_new(place, json_pack("{so si si}", "file", side_text(file), "line",
						number, "column", column));
}

static void add_function(json_t *place, const char *symbol)
{
	if (!symbol)
		return;

	g_autofree char *readable = cplus_demangle(symbol, DMGL_AUTO);

	json_object_set_new(place, "function", side_text(readable ?: symbol));
}

static void resolve(json_t *place, Dwfl_Module *module)
{
	/* The call is the instruction before the one returned to. */
	Dwarf_Addr call = json_integer_value(json_object_get(place, "offset")) - 1;

	add_line(place, find_line(module, call));
	add_function(place, dwfl_module_addrname(module, call));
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
		struct binary *binary = g_hash_table_lookup(binaries, path);

		if (!binary) {
			binary = binary_open(path);
			g_hash_table_insert(binaries, (char *)path, binary);
		}
		if (*build && !g_str_equal(build, binary->build))
			json_object_set_new(place, "rebuilt", json_true());
		else if (binary->module)
			resolve(place, binary->module);
	}
}
