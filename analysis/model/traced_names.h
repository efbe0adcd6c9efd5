/*
 * What a process defines once and then names by id. Each is made at its first mention and lasts as
 * long as the run, so its address is a good key. The definition may come much later, or never: read
 * the strings as late as possible. No string is NULL, and none is safe for a terminal as it is.
 */
#ifndef OFFTRACE_MODEL_TRACED_NAMES_H
#define OFFTRACE_MODEL_TRACED_NAMES_H

#include <glib.h>

#include "tracepoints/event_text.h"
#include "tracepoints/events.h"

struct code_place;
struct place;
struct process;

/*
 * A place in the program, or a clause's expression with the line that declares its variable. Where
 * the runtime recorded the stack, a place is another site for each stack that led to it. Likewise
 * an expression is another site for each label that its arrays had.
 */
struct site {
	struct process *process;
	uint32_t id; /* 0 is the one site that stands for every unknown one. */
	bool is_defined;
	const char *name; /* The function, demangled, or the expression. */
	const char
		*file; /* From the compiler, or resolved from the code address by the launcher. */
	uint32_t line;
	uint32_t column;
	const char *object;
	uint64_t offset;
	const char *place; /* "solver.c:21", "app+0x1a2b" or "?" */
	uint32_t caller_count;
	const struct place *callers; /* Innermost first. */
	const struct site *bare; /* The same without callers or label; often this site itself. */

	/* The model's own. */
	const struct code_place *code; /* Or NULL. */
	struct site *same_as;	       /* The site that its id stands for, if another. */
};

struct library {
	uint32_t id;
	bool is_program;
	const char *path;
	const char *name; /* The path's last part, or "?". */
	uint64_t begin, end;
	uint64_t registered, unregistered, gone; /* Times; 0 where the trace has no such step. */
};

struct image {
	uint32_t id;
	bool is_defined;
	const struct library *library; /* Never NULL. */
	enum image_format format;
	const char *architecture;
	const char *reason;
};

struct entry {
	uint32_t id;
	bool is_defined;
	const struct library *library; /* Never NULL. */
	enum entry_kind kind;
	const char *symbol;
	const char *name;     /* Demangled; a kernel is "main:12", from its symbol; or "?". */
	const char *function; /* A kernel's, demangled. */
	uint32_t line;	      /* A kernel's. */
	uint64_t host, size;
};

struct device {
	int32_t number;
	bool is_asynchronous;
	const char *name;
	uint32_t provides;
	/* Of the live mappings that own device memory: all but the associated ones. */
	uint64_t mapped_bytes, peak_mapped_bytes;
	/* Since the trace's latest gap, in which any mapping may have ended: those known to live.
	 */
	struct stretch {
		uint64_t start, bytes, peak;
		uint32_t number;
	} stretch;
};

/* None of these returns NULL. process_site serves SITE and VARIABLE fields alike. */
struct site *process_site(struct process *process, uint32_t id);
struct library *process_library(struct process *process, uint32_t id);
struct image *process_image(struct process *process, uint32_t id);
struct entry *process_entry(struct process *process, uint32_t id);
struct device *process_device(struct process *process, int32_t number);

/*
 * The innermost of the user's lines in a stack, with the others as its callers; NULL if it has
 * none. `addresses` holds the sites of return addresses, innermost first.
 */
const struct site *site_of_addresses(struct process *process, const GPtrArray *addresses);

const char *path_last_part(const char *path);

#define UNNAMED "(unnamed)"

/* The expression, or UNNAMED in code built without -g. */
const char *variable_name(const struct site *variable);

/* The name of the global, if the entry is one; else of the variable. */
const char *data_name(const struct entry *entry, const struct site *variable);

/*
 * What to show for a name that one of those two gave: its array's label, if it has one. A fix needs
 * the name itself. finding_new does this for its variable.
 */
const char *process_title(const struct process *process, const char *name);

/* For text_add_event. */
struct event_names process_names(struct process *process);

/* The C++ or Fortran name that a symbol stands for, else the symbol. It lasts as long as the run.
 */
const char *process_demangle(const struct process *process, const char *symbol);

#endif
