#include "src/cli/engine/engine.h"

#include <sys/resource.h>

#include "src/cli/engine/memcheck_output.h"
#include "src/cli/engine/stand_in.h"
#include "src/trace/failure.h"
#include "src/trace/files.h"
#include "tracepoints/engine_protocol.h"

#define LARGEST_STACK (1024 * MIB)

/* clang-format off */
static const char *const fixed_options[] = {
	"--command-line-only=yes", "--tool=memcheck", "--quiet", "--vgdb=no", "--xml=yes",
	"--trace-children=yes", "--track-origins=yes", "--error-limit=no", "--num-callers=24",
	"--sigill-diagnostics=yes",
	/* A fenced byte is a part of a word. */
	"--partial-loads-ok=no",
	/* libofftrace-heap.so keeps its place before the allocator. */
	"--soname-synonyms=somalloc=nouserintercepts",
	/* Few numbers are as large as these addresses. */
	"--aspace-minaddr=0x200000000",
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

static char *xml_option(const char *folder)
{
	g_auto(GStrv) parts = g_strsplit(folder, "%", -1);
	g_autofree char *escaped = g_strjoinv("%%", parts);

	return g_strconcat("--xml-file=", escaped, "/%p.xml", NULL);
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
	g_autofree char *temporary = g_canonicalize_filename(g_get_tmp_dir(), NULL);

	/* Valgrind makes files there at each exec, when the program may be in another folder. */
	if (!g_path_is_absolute(g_get_tmp_dir()))
		g_setenv("TMPDIR", temporary, TRUE);
	g_setenv(ENGINE_VARIABLE, "1", TRUE);
	g_setenv("OMP_WAIT_POLICY", "passive", FALSE);
	g_setenv("KMP_BLOCKTIME", "0", FALSE);
	/* Or MPI's hwloc complains that this part of it cannot work. */
	g_setenv("HWLOC_COMPONENTS", "-x86", FALSE);
}

gboolean engine_prepare(struct engine *engine, char *const *command, GError **error)
{
	if (!scratch_create(&engine->folder, g_get_tmp_dir(), error) ||
	    !engine_log_open(&engine->log, error))
		return FALSE;

	const char *folder = engine->folder.path;
	GPtrArray *words = g_ptr_array_new();

	g_ptr_array_add(words, g_strdup(engine->program));
	for (const char *const *option = fixed_options; *option; option++)
		g_ptr_array_add(words, g_strdup(*option));
	add_stack_options(words);
	g_ptr_array_add(words, xml_option(folder));
	g_ptr_array_add(words, g_strconcat("--log-file=", engine->log.path, NULL));
	g_ptr_array_add(words, g_strdup("--"));

	const unsigned first = words->len;

	for (char *const *word = command; *word; word++)
		g_ptr_array_add(words, g_strdup(*word));
	g_ptr_array_add(words, NULL);
	engine->command = (char **)g_ptr_array_free(words, FALSE);
	if (!engine->reads_clangs_dwarf5)
		engine->stand_in = stand_in_make(engine->command + first, folder);
	set_environment();
	return TRUE;
}

json_t *engine_collect(struct engine *engine)
{
	g_autofree char *failure = engine_log_finish(&engine->log);
	g_autoptr(GDir) listing = g_dir_open(engine->folder.path, 0, NULL);
	json_t *result = json_pack("{s[] s[] so*}", "uses", "pids", "failure",
				   failure ? side_text(failure) : NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(engine->folder.path, name, NULL);
		const pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);

		if (g_str_has_suffix(name, ".xml") &&
		    memcheck_output_read(path, pid, json_object_get(result, "uses")))
			json_array_append_new(json_object_get(result, "pids"), json_integer(pid));
	}
	return result;
}

void engine_clear(struct engine *engine)
{
	engine_log_close(&engine->log);
	if (!engine->stand_in || stand_in_return_files(engine->stand_in, engine->folder.path))
		scratch_remove(&engine->folder);
	g_free(engine->stand_in);
	g_strfreev(engine->command);
	g_free(engine->program);
	*engine = (struct engine){0};
}
