#include "src/cli/engine/engine.h"

#include <stdio.h>
#include <sys/resource.h>

#include "src/cli/engine/memcheck_output.h"
#include "src/cli/engine/stand_in.h"
#include "src/trace/failure.h"
#include "src/trace/files.h"
#include "tracepoints/engine_protocol.h"

#define INSTALL_NEWER \
	"install Valgrind 3.20 or later, as by 'conda install -c conda-forge valgrind'"
#define LARGEST_STACK (1024 * MIB)

/* clang-format off */
static const char *const fixed_options[] = {
	"--command-line-only=yes", "--tool=memcheck", "--quiet", "--vgdb=no", "--xml=yes",
	"--trace-children=yes", "--track-origins=yes", "--error-limit=no", "--num-callers=32",
	"--sigill-diagnostics=yes",
	/* A fenced byte is a part of a word. */
	"--partial-loads-ok=no",
	/* libofftrace-heap.so keeps its place before the allocator. */
	"--soname-synonyms=somalloc=nouserintercepts",
	/* Threads take turns, so one that spins must not keep its turn. */
	"--fair-sched=yes",
	/* Only the labels matter: no lines, leaks or freed blocks are wanted of it. */
	"--read-inline-info=no", "--leak-check=no", "--show-leak-kinds=none", "--keep-stacktraces=none",
	"--freelist-vol=0", "--show-mismatched-frees=no", "--run-libc-freeres=no", "--run-cxx-freeres=no",
	NULL,
};
/* clang-format on */

gboolean engine_find(struct engine *engine, GError **error)
{
	g_autofree char *version = NULL;
	char *minor = NULL;

	*engine = (struct engine){.program = g_find_program_in_path("valgrind")};
	if (!engine->program)
		return fail_with(
			error,
			"--check-data=exact needs Valgrind, which is not on the PATH; install it "
			"with 'apt install valgrind' or 'conda install -c conda-forge valgrind'");

	char *words[] = {engine->program, (char *)"--command-line-only=yes", (char *)"--version",
			 NULL};

	if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &version, NULL,
			  NULL, NULL) ||
	    !g_str_has_prefix(version, "valgrind-"))
		return fail_with(error, "'%s --version' does not work; install Valgrind again",
				 engine->program);
	engine->reads_clangs_dwarf5 =
		g_ascii_strtoull(version + strlen("valgrind-"), &minor, 10) > 3 ||
		(*minor && g_ascii_strtoull(minor + 1, NULL, 10) >= 20);
	return TRUE;
}

static void add_option(GPtrArray *words, const char *name, const char *folder, const char *suffix)
{
	g_auto(GStrv) parts = g_strsplit(folder, "%", -1);
	g_autofree char *escaped = g_strjoinv("%%", parts);

	g_ptr_array_add(words, g_strconcat(name, "=", escaped, "/%p", suffix, NULL));
}

/* Left alone, Valgrind allows 16 MiB, and takes a frame of 2 MiB for a change of stacks. */
static void add_stack_options(GPtrArray *words)
{
	struct rlimit limit;

	getrlimit(RLIMIT_STACK, &limit);

	const guint64 size = CLAMP(limit.rlim_cur, 8 * MIB, LARGEST_STACK);

	g_ptr_array_add(words, g_strdup_printf("--main-stacksize=%" G_GUINT64_FORMAT, size));
	g_ptr_array_add(words, g_strdup_printf("--max-stackframe=%" G_GUINT64_FORMAT, size));
}

static void set_environment(void)
{
	g_setenv(ENGINE_VARIABLE, "1", TRUE);
	g_setenv("OMP_WAIT_POLICY", "passive", FALSE);
	g_setenv("KMP_BLOCKTIME", "0", FALSE);
	/* Or MPI's hwloc complains that this part of it cannot work. */
	g_setenv("HWLOC_COMPONENTS", "-x86", FALSE);
}

gboolean engine_prepare(struct engine *engine, char *const *command, GError **error)
{
	if (!scratch_create(&engine->folder, g_get_tmp_dir(), error))
		return FALSE;

	const char *folder = engine->folder.path;
	GPtrArray *words = g_ptr_array_new();

	g_ptr_array_add(words, g_strdup(engine->program));
	for (const char *const *option = fixed_options; *option; option++)
		g_ptr_array_add(words, g_strdup(*option));
	add_stack_options(words);
	add_option(words, "--xml-file", folder, ".xml");
	add_option(words, "--log-file", folder, ".log");
	g_ptr_array_add(words, g_strdup("--"));
	for (char *const *word = command; *word; word++) {
		char *copy = engine->reads_clangs_dwarf5 ? NULL : stand_in_make(*word, folder);

		g_ptr_array_add(words, copy ?: g_strdup(*word));
	}
	g_ptr_array_add(words, NULL);
	engine->command = (char **)g_ptr_array_free(words, FALSE);
	set_environment();
	return TRUE;
}

static char *find_in_log(const char *log, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, log, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Why Valgrind could not run a process to its end, or NULL. */
static char *explain_log(const char *log)
{
	g_autofree char *bytes = find_in_log(log, "unhandled instruction bytes: (\\S+)");
	g_autofree char *file = find_in_log(log, "valid image size.*\n.*\"(.*)\"");
	g_autofree char *other = find_in_log(log, "(?i)(valgrind: .*(impossible|assertion|fatal).*|"
						  "Valgrind's memory management: out of memory)");

	if (bytes)
		return g_strdup_printf(
			"Valgrind does not know an instruction of the program%s, and stopped it there; "
			"for --check-data=exact, build it without -march=native, or with -mno-avx512f",
			g_str_equal(bytes, "0x62") ? " (AVX-512)" : "");
	if (file)
		return g_strdup_printf(
			"Valgrind gave up on the debug information of %s; build that "
			"with -gdwarf-4, or " INSTALL_NEWER,
			file);
	return other ? g_strdup_printf("Valgrind failed (%s); use plain --check-data", other)
		     : NULL;
}

static void note_failure(json_t *result, const char *path)
{
	g_autofree char *log = NULL;
	g_autofree char *failure =
		g_file_get_contents(path, &log, NULL, NULL) ? explain_log(log) : NULL;

	if (failure)
		json_object_set_new(result, "failure", side_text(failure));
}

json_t *engine_collect(const struct engine *engine)
{
	g_autoptr(GDir) listing = g_dir_open(engine->folder.path, 0, NULL);
	json_t *result = json_pack("{s[]}", "uses");

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(engine->folder.path, name, NULL);

		if (g_str_has_suffix(name, ".log"))
			note_failure(result, path);
		else if (g_str_has_suffix(name, ".xml"))
			memcheck_output_read(path, (pid_t)g_ascii_strtoll(name, NULL, 10),
					     json_object_get(result, "uses"));
	}
	return result;
}

void engine_clear(struct engine *engine)
{
	scratch_remove(&engine->folder);
	g_strfreev(engine->command);
	g_free(engine->program);
	*engine = (struct engine){0};
}
