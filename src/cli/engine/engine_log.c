#include "src/cli/engine/engine_log.h"

#include <glib-unix.h>
#include <stdio.h>

#include "tracepoints/engine_protocol.h"

#define LAST_LINE "offtrace: the end\n"

gboolean engine_log_open(struct engine_log *log, GError **error)
{
	if (!g_unix_open_pipe(log->ends, FD_CLOEXEC, error))
		return FALSE;
	log->path = g_strdup_printf("/proc/%d/fd/%d", getpid(), log->ends[1]);
	return TRUE;
}

static char *find(const char *line, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *explain(const char *line)
{
	g_autofree char *byte = find(line, "unhandled instruction bytes: (\\S+)");
	g_autofree char *file = find(line, "Valgrind:   \"(.*)\"");
	g_autofree char *other = find(line, "^valgrind: (.*(impossible|assertion|fatal).*?):?$")
					 ?: find(line, "memory management: (out of memory)");

	if (byte)
		return g_strdup_printf(
			"Valgrind does not know an instruction of the program%s, and stopped it there; "
			"for --check-data=exact, build it without -march=native, or with -mno-avx512f",
			g_str_equal(byte, "0x62") ? " (AVX-512)" : "");
	if (file)
		return g_strdup_printf(
			"Valgrind gave up on the debug information of %s; build that with -gdwarf-4, "
			"or install Valgrind 3.20 or later, as by 'conda install -c conda-forge valgrind'",
			engine_original_path(file));
	return other ? g_strdup_printf(
			       "Valgrind failed (%s), as it may after a write far outside a block; "
			       "plain --check-data finds those",
			       other)
		     : NULL;
}

/* Valgrind before 3.20 has four lines with "###" for each of clang's units. */
static void *read_lines(void *data)
{
	const struct engine_log *log = data;
	FILE *lines = fdopen(fcntl(log->ends[0], F_DUPFD_CLOEXEC, 0), "r");
	g_autofree char *line = NULL;
	char *failure = NULL;
	size_t size = 0;

	while (lines && getline(&line, &size, lines) > 0 && !g_str_has_suffix(line, LAST_LINE))
		if (!failure && *line != '#')
			failure = explain(line);
	if (lines)
		(void)fclose(lines);
	return failure;
}

void engine_log_start(struct engine_log *log)
{
	log->reader = g_thread_new("engine-log", read_lines, log);
}

char *engine_log_finish(struct engine_log *log)
{
	(void)!write(log->ends[1], LAST_LINE, strlen(LAST_LINE));
	return g_thread_join(g_steal_pointer(&log->reader));
}

void engine_log_close(struct engine_log *log)
{
	if (!log->path)
		return;
	close(log->ends[0]);
	close(log->ends[1]);
	g_clear_pointer(&log->path, g_free);
}
