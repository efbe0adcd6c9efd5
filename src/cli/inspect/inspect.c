/* offtrace inspect */
#include <stdio.h>
#include <stdlib.h>

#include "src/cli/command.h"
#include "src/cli/inspect/listing.h"
#include "src/cli/inspect/needed.h"
#include "src/cli/message.h"
#include "src/util/for_each.h"

/* Each file is read and listed once, by whatever path it is reached. */
static struct binary *load(GHashTable *loaded, const char *path, bool is_operand, GError **error)
{
	g_autofree char *real_path = realpath(path, NULL);
	struct binary *binary = real_path ? g_hash_table_lookup(loaded, real_path) : NULL;

	if (binary)
		return binary;
	binary = binary_open(path, error);
	if (!binary)
		return NULL;
	g_hash_table_insert(loaded, g_strdup(real_path ? real_path : path), binary);
	if (is_operand || binary->offloads)
		listing_print_binary(binary);
	return binary;
}

static void add_once(GPtrArray *binaries, struct binary *binary)
{
	if (!g_ptr_array_find(binaries, binary, NULL))
		g_ptr_array_add(binaries, binary);
}

static void add_needed(GHashTable *loaded, GPtrArray *process)
{
	for (unsigned i = 0; i < process->len; i++) {
		g_autoptr(GPtrArray) paths = needed_libraries(process->pdata[i]);

		FOR_EACH(const char, file, paths) {
			g_autoptr(GError) error = NULL;
			struct binary *library = load(loaded, file, false, &error);

			if (library)
				add_once(process, library);
			else
				cli_say("a needed library is left out: %s", error->message);
		}
	}
}

/* Checks the process that the program, if any, and all the libraries would make. */
static bool check_process(GHashTable *loaded, struct binary *program, GPtrArray *libraries)
{
	g_autoptr(GPtrArray) process = g_ptr_array_copy(libraries, NULL, NULL);

	if (program)
		g_ptr_array_insert(process, 0, program);
	add_needed(loaded, process);
	return listing_print_mismatches(process);
}

static int run(char **operands)
{
	g_autoptr(GHashTable) loaded =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)binary_free);
	g_autoptr(GPtrArray) programs = g_ptr_array_new();
	g_autoptr(GPtrArray) libraries = g_ptr_array_new();
	bool has_mismatch = false;
	int status = EXIT_SUCCESS;

	for (; *operands; operands++) {
		g_autoptr(GError) error = NULL;
		struct binary *binary = load(loaded, *operands, true, &error);

		if (binary)
			add_once(binary->is_program ? programs : libraries, binary);
		else
			status = cli_fail("%s", error->message);
	}
	for (unsigned i = 0; i < MAX(programs->len, 1); i++)
		has_mismatch |=
			check_process(loaded, programs->len ? programs->pdata[i] : NULL, libraries);
	if (fflush(stdout) || ferror(stdout))
		return cli_fail("cannot write the listing; check where the output goes");
	return status == EXIT_SUCCESS && has_mismatch ? error_exitcode : status;
}

const struct command command_inspect = {
	.name = "inspect",
	.operands = "BINARY...",
	.summary = "List images, kernels, globals and requires flags, without running anything.",
	.examples = "  offtrace inspect ./solver\n"
		    "  offtrace inspect --error-exitcode 1 ./solver plugins/*.so\n",
	.options =
		(const GOptionEntry[]){{"error-exitcode", 0, 0, G_OPTION_ARG_INT, &error_exitcode,
					"Exit with N if the units disagree on a requirement", "N"},
				       G_OPTION_ENTRY_NULL},
	.min_operands = 1,
	.max_operands = G_MAXUINT,
	.run = run,
};
