#include "src/cli/keeper/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/binary/elf_file.h"
#include "src/util/for_each.h"
#include "src/util/fortran.h"
#include "tracepoints/events.h"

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
	const char *function; /* Its symbol or its name; NULL for the one that is not inlined. */
};

static int number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return (int)number;
}

static const char *name_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(function) ?: "";
}

/*
 * Walks down to the address. Each call that was inlined there gives the last of `lines` its place,
 * and adds one for the function that it calls.
 */
/* NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the source's scopes. */
static void add_inlined_calls(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Files *files,
			      GArray *lines)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);
		const bool is_namespace = tag == DW_TAG_namespace || tag == DW_TAG_module;

		if (!is_namespace && dwarf_haspc(&child, address) <= 0)
			continue;
		if (tag == DW_TAG_inlined_subroutine) {
			struct line *call = &g_array_index(lines, struct line, lines->len - 1);
			const struct line called = {.function = name_of(&child)};

			call->file = dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL,
						   NULL);
			call->number = number_of(&child, DW_AT_call_line);
			call->column = number_of(&child, DW_AT_call_column);
			g_array_append_val(lines, called);
		}
		add_inlined_calls(&child, address, files, lines);
		if (!is_namespace)
			return;
	}
}

/* Code that the optimiser has merged has no line, so the nearest before it must do. */
static void guess_number(Dwarf_Die *unit, Dwarf_Addr address, struct line *line)
{
	for (Dwarf_Addr back = 1; !line->number && back < MERGED_CODE_LIMIT; back++) {
		Dwarf_Line *row = dwarf_getsrc_die(unit, address - back);

		if (row && !g_strcmp0(dwarf_linesrc(row, NULL, NULL), line->file))
			dwarf_lineno(row, &line->number);
	}
}

/* The lines that the address is in, outermost first; none without debug information. */
static GArray *find_lines(Dwfl_Module *module, Dwarf_Addr address)
{
	GArray *lines = g_array_new(FALSE, TRUE, sizeof(struct line));
	Dwarf_Die *unit = find_unit(module, &address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	Dwarf_Files *files;

	if (!row)
		return lines;
	g_array_set_size(lines, 1);
	if (!dwarf_getsrcfiles(unit, &files, NULL))
		add_inlined_calls(unit, address, files, lines);

	struct line *innermost = &g_array_index(lines, struct line, lines->len - 1);

	innermost->file = dwarf_linesrc(row, NULL, NULL);
	dwarf_lineno(row, &innermost->number);
	dwarf_linecol(row, &innermost->column);
	if (lines->len == 1)
		guess_number(unit, address, innermost);
	return lines;
}

/* The innermost of the user's; or else the innermost; or NULL. */
static const struct line *choose_line(const GArray *lines)
{
	const struct line *chosen = NULL;

	FOR_EACH_ITEM(const struct line, line, lines)
		if (line->file && line->number &&
		    (!chosen || source_is_systems(chosen->file) || !source_is_systems(line->file)))
			chosen = line;
	return chosen;
}

static bool is_fortran_start(const struct line *line, const char *symbol)
{
	return line->file && !g_strcmp0(symbol, "main") &&
	       source_is_fortran(line->file, strlen(line->file));
}

static void describe(json_t *place, const struct line *line, const char *symbol)
{
	g_autofree char *readable = symbol ? cplus_demangle(symbol, DMGL_AUTO) : NULL;

	if (line && line->file && line->number)
		json_object_update_new(place,
				       json_pack("{so si si}", "file", side_text(line->file),
						 "line", line->number, "column", line->column));
	if (line && is_fortran_start(line, symbol))
		json_object_set_new(place, "function", json_string(FORTRAN_START));
	else if (symbol)
		json_object_set_new(place, "function", side_text(readable ?: symbol));
}

static json_t *list_frames(const GArray *lines, const char *symbol)
{
	json_t *frames = json_array();

	FOR_EACH_ITEM(const struct line, line, lines) {
		json_t *frame = json_object();

		describe(frame, line, line->function ?: symbol);
		json_array_insert_new(frames, 0, frame);
	}
	return frames;
}

static bool is_kernel_of_line(Dwarf_Die *die, const char *suffix)
{
	const char *name = dwarf_tag(die) == DW_TAG_subprogram ? name_of(die) : "";

	return g_str_has_prefix(name, "__omp_offloading_") && g_str_has_suffix(name, suffix);
}

/* An array whose bounds are computed has no size here. */
static bool is_small(Dwarf_Die *parameter)
{
	Dwarf_Attribute attribute;
	Dwarf_Die type;
	Dwarf_Word size;

	return dwarf_formref_die(dwarf_attr(parameter, DW_AT_type, &attribute), &type) &&
	       !dwarf_aggregate_size(&type, &size) && size && size <= LARGEST_SCALAR;
}

/* A region's host version takes the kernel's parameters, and has the user's names for them. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the source's scopes. */
static void add_parameters(json_t *place, Dwarf_Die *scope, const char *suffix)
{
	const bool is_kernel = is_kernel_of_line(scope, suffix);
	json_t *names = json_array();
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (is_kernel && dwarf_tag(&child) == DW_TAG_formal_parameter && !is_small(&child))
			json_array_append_new(names, side_text(dwarf_diename(&child) ?: ""));
		else if (dwarf_tag(&child) == DW_TAG_module ||
			 dwarf_tag(&child) == DW_TAG_subprogram)
			add_parameters(place, &child, suffix);
	}
	if (json_array_size(names))
		json_object_set(place, "parameters", names);
	json_decref(names);
}

static void describe_launch(json_t *place, Dwfl_Module *module, Dwarf_Addr call,
			    const struct line *line)
{
	g_autofree char *suffix = g_strdup_printf("_l%d", line->number);

	if (source_is_fortran(line->file, strlen(line->file)))
		add_parameters(place, find_unit(module, &call), suffix);
}

/* In a unit that maps a type with an allocatable, flang 22 gives every call the unit's last line.
 */
static void prefer_stated_line(struct line *line, const json_t *place)
{
	const int stated = (int)json_integer_value(json_object_get(place, "stated_line"));

	if (stated && stated != line->number && source_is_fortran(line->file, strlen(line->file))) {
		line->number = stated;
		line->column = 0;
	}
}

static void resolve(json_t *place, Dwfl_Module *module, Dwarf_Addr start)
{
	/* The call is the instruction before the one returned to. */
	const Dwarf_Addr call = json_integer_value(json_object_get(place, "offset")) - start - 1;
	const char *symbol = dwfl_module_addrname(module, call);
	g_autoptr(GArray) lines = find_lines(module, call);

	struct line *line = (struct line *)choose_line(lines);

	if (line)
		prefer_stated_line(line, place);
	describe(place, line, symbol);
	if (line)
		describe_launch(place, module, call, line);
	if (lines->len > 1)
		json_object_set_new(place, "frames", list_frames(lines, symbol));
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
