#include "src/cli/inspect/listing.h"

#include <libiberty/demangle.h>
#include <stdio.h>

#include "src/util/for_each.h"
#include "src/util/printing.h"
#include "tracepoints/event_text.h"

/* Names and paths come from the file, and must not steer a terminal. */
G_GNUC_PRINTF(1, 2) static void print_line(const char *format, ...)
{
	g_autofree char *raw = FORMAT_ARGUMENTS(format);
	g_autofree char *line = escape_for_terminal(raw);

	puts(line);
}

static void print_image(const struct device_image *image)
{
	print_line("  image  %s  %s, %s%s%s", image->architecture,
		   ENUM_LABEL(image_format, image->format), BYTES_TEXT(image->size),
		   image->defect ? "; cannot run: " : "", image->defect ? image->defect : "");
}

static char *demangle(const char *symbol)
{
	char *name = cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);

	return name ? name : g_strdup(symbol);
}

/* "solve:21", from a symbol such as __omp_offloading_803_1a2b_solve_l21. */
static char *kernel_place(const char *symbol)
{
	g_auto(GStrv) parts = g_regex_split_simple(KERNEL_SYMBOL_PATTERN, symbol, G_REGEX_RAW, 0);
	g_autofree char *function = g_strv_length(parts) > 2 ? demangle(parts[1]) : NULL;

	return function ? g_strdup_printf("%s:%s", function, parts[2]) : g_strdup("?");
}

static void print_entry(const struct scanned_entry *entry)
{
	const char *kind = ENUM_LABEL(entry_kind, entry->kind);
	g_autofree char *name = entry->size ? demangle(entry->name) : kernel_place(entry->name);

	if (entry->kind != ENTRY_requires)
		print_line("    %-6s  %s  (%s)", kind, name,
			   entry->size ? BYTES_TEXT(entry->size) : entry->name);
}

static const char *unit_name(const struct unit *unit)
{
	return unit->is_exact ? unit->file : "(unnamed: no symbols)";
}

static void print_unit(const struct binary *binary, const struct unit *unit)
{
	print_line("  unit   %s  requires %s", unit_name(unit),
		   binary_knows_flags(binary, unit) ? REQUIRES_TEXT(unit->flags)
						    : "what only a run can tell");
	for (size_t i = 0; i < unit->count; i++)
		print_entry(&g_array_index(binary->entries, struct scanned_entry, unit->first + i));
}

static const char *describe(const struct binary *binary)
{
	if (binary->offloads)
		return binary->is_program ? "program" : "shared library";
	if (elf_file_section(binary->memory.elf, ".gnu.offload_funcs"))
		return "offloads through GCC's libgomp, which offtrace does not replace";
	return "no offload code";
}

void listing_print_binary(const struct binary *binary)
{
	print_line("%s: %s", binary->path, describe(binary));
	FOR_EACH_ITEM(const struct device_image, image, binary->images)
		print_image(image);
	if (binary->offloads && !binary->images->len)
		print_line("  no image: it was linked without -fopenmp-targets or --offload-arch");
	for (unsigned i = 0; i < binary->units->count; i++)
		print_unit(binary, &binary->units->list[i]);
}

/* A line for each unit that is known to have the clause, or to lack it. */
static GPtrArray *list_side(const GPtrArray *binaries, uint32_t clause, bool has_clause)
{
	GPtrArray *side = g_ptr_array_new_with_free_func(g_free);

	FOR_EACH(const struct binary, binary, binaries) {
		for (unsigned j = 0; j < binary->units->count; j++) {
			const struct unit *unit = &binary->units->list[j];

			if (binary_knows_flags(binary, unit) &&
			    ((unit->flags & clause) != 0) == has_clause)
				g_ptr_array_add(side, g_strdup_printf("%s in %s", unit_name(unit),
								      binary->path));
		}
	}
	return side;
}

static bool print_mismatch(const GPtrArray *binaries, uint32_t clause)
{
	g_autoptr(GPtrArray) with = list_side(binaries, clause, true);
	g_autoptr(GPtrArray) without = list_side(binaries, clause, false);

	if (!with->len || !without->len)
		return false;
	print_line("%s", "");
	print_line("error[requires-mismatch]: the units disagree on %s", REQUIRES_TEXT(clause));
	FOR_EACH(const char, unit, with)
		print_line("  %s  requires it", unit);
	FOR_EACH(const char, unit, without)
		print_line("  %s  does not", unit);
	print_line(
		"  fix: put `#pragma omp requires %s` in every file that has device code, or in none",
		REQUIRES_TEXT(clause));
	return true;
}

bool listing_print_mismatches(const GPtrArray *binaries)
{
	bool is_found = false;

	for (uint32_t clause = REQUIRES_REVERSE_OFFLOAD; clause <= REQUIRES_UNIFIED_SHARED_MEMORY;
	     clause <<= 1)
		is_found |= print_mismatch(binaries, clause);
	return is_found;
}
