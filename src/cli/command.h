/* A subcommand of offtrace. Its own file defines it, and main.c lists it. */
#ifndef OFFTRACE_CLI_COMMAND_H
#define OFFTRACE_CLI_COMMAND_H

#include <glib.h>

/* The exit status when offtrace cannot do what it was asked. */
#define EXIT_TROUBLE 2

struct command {
	const char *name;
	const char *operands; /* For the usage line, such as "DIR VARIABLE". */
	const char *summary;  /* One sentence, for the list of commands too. */
	const char *examples; /* Whole lines, indented by two spaces. */
	/* main.c parses these into the command's own variables. NULL if there are none. */
	const GOptionEntry *options;
	unsigned int min_operands;
	unsigned int max_operands; /* G_MAXUINT for no limit. */
	/* The operands are a program's command line, so options end at the first of them. */
	gboolean takes_program;
	/* Returns the exit status. `operands` ends in NULL and belongs to the caller. */
	int (*run)(char **operands);
};

/* The value of --error-exitcode, for the commands that have it. main.c checks its range. */
extern int error_exitcode;

extern const struct command command_run, command_exec, command_attach, command_snapshot;
extern const struct command command_report, command_log, command_why, command_timeline;
extern const struct command command_diff, command_analyse, command_inspect;

#endif
