/* What the parts of the data analysis share: the events of one cause, counted until the end. */
#ifndef OFFTRACE_CHECKS_DATA_CAUSE_H
#define OFFTRACE_CHECKS_DATA_CAUSE_H

#include "analysis/model/analysis.h"
#include "analysis/util/tally.h"
#include "analysis/util/words.h"

/* A kind of finding may have several forms, each with words of its own. */
enum form {
	FORM_STALE,
	FORM_NOT_SENT,
	FORM_HOST_READ,
	FORM_INPUT_ONLY, /* No finding: a data region said `to` and nothing else. */
	FORM_SKIPPED_FROM,
	FORM_DISCARDED,
	FORM_UNWRITTEN_READ,
	FORM_UNWRITTEN_COPY,
	FORM_UNWRITTEN_RESULT,
	FORM_NEVER_SENT,
	FORM_FREED,
	FORM_OVERRUN_AFTER,
	FORM_OVERRUN_BEFORE,
	FORM_HEAP_OVERRUN,
	FORM_POINTER_ITEM,
	FORM_POINTER_MEMBER,
	FORM_POINTER_ARGUMENT,
	FORM_ENGINE,
	FORM_POINTER_GLOBAL,
	FORM_HOST_CODE,
	FORM_COUNT,
};

/* The data that an event is about. */
struct subject {
	const struct site *variable;
	const struct site *alias; /* What a kernel calls it; or NULL. */
	const struct site *made_at;
	const struct entry *global; /* Or NULL. */
	bool is_mapping;	    /* Else a block from omp_target_alloc, or a private one. */
	uint64_t size;
};

/* Offsets in a subject. */
struct span {
	uint64_t begin, end;
};

/* An item of a clause, where the program has it. `site` is NULL while there is none. */
struct clause {
	const struct site *site, *variable;
	uint32_t type;
};

/* How much the events prove. */
enum proof {
	PROOF_NONE,
	PROOF_POSSIBLE, /* The finding says "may", and is a note. */
	PROOF_HARMLESS, /* Outweighs a later occasion that could not be followed. */
	PROOF_CERTAIN,
};

#define CALLER_LIMIT 20

struct callers {
	const struct site *sites[CALLER_LIMIT];
	unsigned count;
};

#define LINE_LIMIT 4

/* The distinct lines that did one thing to a mapping: the first few, and the latest. */
struct lines {
	const struct site *sites[LINE_LIMIT];
};

struct cause {
	struct cause_key {
		uint64_t form;
		const struct site *variable, *made_at;
		const struct entry *global;
		const struct site *site; /* The headline's. */
		uint64_t variant;
	} key;
	const struct tally *siblings; /* All causes of its process. */
	struct subject subject;
	enum proof proof;
	uint64_t count;
	struct span span;     /* Over all its occasions. */
	bool has_other_spans; /* Not every occasion had all of it. */

	/* The steps of its story that a form has. Those that it lacks are NULL. */
	struct clause clause;
	const struct site *exchanged_at, *used_at, *ended_at;
	struct lines holders;
	const struct site *statement; /* In the kernel. */
	union {
		struct { /* FORM_STALE, FORM_NOT_SENT and FORM_HOST_READ */
			bool was_seen_read, is_repeated_by_host, is_after_region;
			int32_t device;
			struct lines kernels, reads;
		} stale;
		struct lines unfetched;	  /* The skips of FORM_SKIPPED_FROM, the kernels of
					     FORM_DISCARDED. */
		uint64_t unwritten_bytes; /* FORM_UNWRITTEN_COPY */
		struct subject result;	  /* FORM_UNWRITTEN_RESULT */
		struct {
			uint64_t distance;
			bool is_written;
		} overrun;
		struct {
			int64_t offset;
			uint64_t size;
			const char *former_id; /* If it never became a mapping. */
		} heap;
		struct {
			enum release_call call;
			bool is_in_task;
			const struct site *overlapped_at; /* A later clause failed on it. */
		} release;
		struct {
			enum host_region region;
			enum pointer_route route;
			bool is_mapped, is_null, is_followed;
			const struct site *pointee; /* The variable that maps it, or NULL. */
			/* The latest launch that got it. */
			const struct thread *thread;
			uint64_t construct_begin;
		} pointer;
		struct {
			const struct label *first; /* The one whose use is `used_at`. */
			unsigned how;		   /* enum use_kind */
			struct lines constructs, reads;
		} engine;
	};
};

struct skipped_from {
	struct clause clause;
	struct span span;
};

/* A member of a struct that shares its mapping with others. */
struct member {
	const struct site *variable;
	struct span span;
};

/* The slot in a process. That in a thread is its callers. */
#define RECENT_ACCESSES 8
struct data_state {
	/* The latest causes that a kernel's access gave, for the statement that follows. */
	struct recent_access {
		uint64_t data; /* A mapping's id, or else a block's address. */
		struct cause *cause;
	} recent[RECENT_ACCESSES];
	unsigned recent_count;
	struct tally causes, blind_spots, labels;
};

/* The slot in a mapping. */
struct usage {
	GArray *members; /* Owned, or NULL. */
	struct clause skipped_to;
	struct skipped_from skipped_from[2]; /* The latest, and the latest of another range. */
	const struct site *exchanged_at, *used_at;
	struct lines holders;
	struct lines skips, kernels; /* Since all of it was last copied. */
	bool is_made_by_task;	     /* By a target nowait. */
	bool is_used_since_skip;
	bool is_passed_on; /* Never copied, and the latest `tofrom` got another kernel's results. */
	const struct site *alias;
	struct cause *freed, *host_read;
};

/* It is made at the first call, since only --check-data needs one. */
struct usage *usage_of(const struct slot *slot, const struct mapping *mapping);
void usage_free(void *self, struct mapping *mapping);

static inline struct span span_at(uint64_t offset, uint64_t size)
{
	return (struct span){offset, add_capped(offset, size)};
}

void lines_add(struct lines *lines, const struct site *site);

/* Adds its lines to the finding, but for one that the finding names otherwise. */
void lines_add_to_finding(const struct lines *lines, const struct site *except,
			  struct finding *finding, const char *role);

struct subject subject_of_mapping(const struct mapping *mapping);

/* For an event with BLOCK_FIELDS. */
#define SUBJECT_OF_BLOCK(step, event) \
	((struct subject){.variable = (step)->variable, \
			  .made_at = process_site((step)->process, (event)->allocated_at), \
			  .is_mapping = (event)->mapping != 0, \
			  .size = (event)->block_size})

/* The member of the step's mapping in which `span` starts, which then counts from that member. */
struct subject subject_narrow(const struct slot *slot, const struct step *step,
			      struct subject whole, struct span *span);

const char *subject_name(const struct subject *subject);

/* "pt[0:n] (psi in the kernel)", for memory that a container's allocator has mapped. */
#define SUBJECT_TEXT(subject) subject_text(&TEXT_ON_STACK(600), subject)
const char *subject_text(struct text *text, const struct subject *subject);

/* The innermost of a call's lines that is not the system's, with its callers; or else `site`. */
const struct site *site_of_call(const struct site *site, const struct callers *callers);

/* Notes the event's `site` as a caller of the thread's next event, and takes those back. */
void callers_add(const struct slot *slot, const struct step *step, uint32_t site);
struct callers callers_take(const struct slot *slot, const struct step *step);

/* The record of a cause, made if need be. `variant` keeps apart what would else be one. */
struct cause *cause_get(const struct slot *slot, enum form form, struct subject subject,
			const struct site *site, uint64_t variant);

/* Counts one occasion. */
void cause_add(struct cause *cause, enum proof proof, struct span span);

/* The cause of this form with the same subject, or NULL. */
const struct cause *cause_sibling(const struct cause *cause, enum form form);

/* The kernel_statement that follows for this data is about that cause. */
void cause_expect_statement(const struct slot *slot, const struct step *step, struct cause *cause,
			    uint64_t data);
step_handler cause_on_statement;

/* Adds the kernel, and the statement in it where that is known. */
G_GNUC_PRINTF(4, 5)
void cause_add_access(const struct cause *cause, struct finding *finding, const struct site *kernel,
		      const char *role, ...);

/* A finding about the cause's subject at its site, whose first location is the subject's origin. */
#define FINDING_ABOUT(cause, id, ...) \
	cause_fill_finding(cause, finding_new(id, (cause)->key.site->process, (cause)->key.site, \
					      subject_name(&(cause)->subject), __VA_ARGS__))
struct finding *cause_fill_finding(const struct cause *cause, struct finding *finding);

/* For a fault whose cure is at the directive that made the data, whichever lines then met it. */
void cause_share_origin(const struct cause *cause, struct finding *finding);

/* "bytes 40 to 43", or "all 4.0 kB". It lasts to the end of the enclosing block. */
#define SPAN_TEXT(cause) cause_span_text(&TEXT_ON_STACK(112), cause)
const char *cause_span_text(struct text *text, const struct cause *cause);

/* "map(to: grid[0:n])", or "the implicit map of grid". */
#define CLAUSE_TEXT(clause) clause_text(&TEXT_ON_STACK(400), clause)
const char *clause_text(struct text *text, const struct clause *clause);

#endif
