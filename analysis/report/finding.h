/*
 * A finding, as the text format prints it:
 *
 *   error[freed-while-mapped] solver.c:21: map(to: second[0:N]) copied nothing     <- message
 *     solver.c:13  first[0:N] mapped here (4.0 kB, count 1)                        <- locations
 *     solver.c:17  freed while mapped; malloc gave the address out again
 *     fix: exit data map(delete: first[0:N]) before the free                       <- fix
 *
 * Give all text raw: each format escapes it. Every string is copied.
 */
#ifndef OFFTRACE_FINDING_H
#define OFFTRACE_FINDING_H

#include "analysis/model/model.h"
#include "analysis/report/report_table.h"

/* clang-format off */
/* The constant, the released id, and the usual severity. */
#define FINDING_KINDS(X) \
	X(MAPPING_LEAK, "mapping-leak", WARNING) \
	X(MAPPING_OVERLAP, "mapping-overlap", ERROR) \
	X(NOT_PRESENT, "not-present", ERROR) \
	X(UPDATE_UNMAPPED, "update-unmapped", WARNING) \
	X(PENDING_GLOBALS_RACE, "pending-globals-race", ERROR) \
	X(TRANSFER_RACE, "transfer-race", WARNING) \
	X(USE_AFTER_UNREGISTER, "use-after-unregister", ERROR) \
	X(GLOBAL_MISSING, "global-missing", ERROR) \
	X(GLOBAL_UNREACHABLE, "global-unreachable", ERROR) \
	X(HOST_FALLBACK, "host-fallback", WARNING) \
	X(REQUIRES_MISMATCH, "requires-mismatch", ERROR) \
	X(REQUIRES_LATE, "requires-late", ERROR) \
	X(REQUIRES_UNSUPPORTED, "requires-unsupported", ERROR) \
	X(CRASH, "crash", ERROR) \
	X(HANG, "hang", ERROR) \
	X(REPEATED_ALLOCATION, "repeated-allocation", NOTE) \
	X(UNUSED_ALLOCATION, "unused-allocation", NOTE) \
	X(UNUSED_TRANSFER, "unused-transfer", NOTE) \
	X(DUPLICATE_TRANSFER, "duplicate-transfer", NOTE) \
	X(ROUND_TRIP, "round-trip", NOTE) \
	X(STALE_DEVICE_DATA, "stale-device-data", WARNING) \
	X(COPY_BACK_SKIPPED, "copy-back-skipped", WARNING) \
	X(RESULT_DISCARDED, "result-discarded", NOTE) \
	X(UNINITIALIZED_DEVICE_DATA, "uninitialized-device-data", ERROR) \
	X(FREED_WHILE_MAPPED, "freed-while-mapped", ERROR) \
	X(SECTION_OVERRUN, "section-overrun", ERROR) \
	X(UNMAPPED_POINTER, "unmapped-pointer", WARNING)

#define DECLARE_FINDING_KIND(constant, id, severity) FINDING_##constant,
enum finding_kind { FINDING_KINDS(DECLARE_FINDING_KIND) FINDING_KIND_COUNT };
/* clang-format on */

enum severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING,
	SEVERITY_NOTE,
};

struct location {
	const char *place;		      /* As a site's. */
	const char *file, *function, *object; /* Each may be empty. */
	uint32_t line;
	char *role;
};

struct finding {
	enum finding_kind kind;
	enum severity severity; /* Lower it to a note for a form that says "may". */
	const char *place;	/* In the headline. */
	char *variable;		/* Or NULL. */
	char *message, *fix;
	GArray *locations;    /* Of struct location. */
	struct table *detail; /* Owned: two threads' steps side by side, say; or NULL. */

	/* Summed when findings merge. The cost orders those of one severity: time, then bytes. */
	uint64_t count; /* Starts as 1. */
	uint64_t bytes, nanoseconds;

	bool is_minor;	/* The text format folds it away without --all, if all its parts are. */
	uint64_t cause; /* Keeps apart findings that would otherwise merge. Usually 0. */
	GPtrArray *processes;
};

/* `site` and `variable` may be NULL. The message begins in lower case and has no full stop. */
G_GNUC_PRINTF(5, 6)
struct finding *finding_new(enum finding_kind kind, const struct process *process,
			    const struct site *site, const char *variable, const char *message,
			    ...);
void finding_free(struct finding *finding);

/* In the order of the story. Add the headline's site too: JSON has only the locations. */
G_GNUC_PRINTF(3, 4)
void finding_add_site(struct finding *finding, const struct site *site, const char *role, ...);

/* A source file or a binary that is no site. `line` may be 0. */
G_GNUC_PRINTF(4, 5)
void finding_add_file(struct finding *finding, const char *file, uint32_t line, const char *role,
		      ...);

G_GNUC_PRINTF(2, 3) void finding_set_fix(struct finding *finding, const char *fix, ...);

const char *finding_kind_id(enum finding_kind kind);
const char *severity_name(enum severity severity);

#endif
