#include "analysis/checks/requires/mismatch.h"

#include <string.h>

#include "analysis/util/words.h"

#define NAMED_DECLARATION_LIMIT 4

struct comparison {
	const struct process *process;
	const GArray *declarations;
	uint32_t clause;
};

struct side {
	const struct declaration *declarations[NAMED_DECLARATION_LIMIT];
	size_t count; /* May be more than fit. */
};

static struct side find_side(const struct comparison *comparison, bool has_clause)
{
	struct side side = {0};

	FOR_EACH_ITEM(const struct declaration, declaration, comparison->declarations) {
		if (((declaration->flags & comparison->clause) != 0) != has_clause)
			continue;
		if (side.count < NAMED_DECLARATION_LIMIT)
			side.declarations[side.count] = declaration;
		side.count++;
	}
	return side;
}

/* "solver.c (in libsolve.so) and 3 more". The caller frees it. */
static char *describe_side(const struct side *side)
{
	const struct declaration *first = side->declarations[0];
	const bool is_binary = first->library && declaration_name(first) == first->library->name;
	GString *text = g_string_new(is_binary ? "a unit of " : "");

	g_string_append(text, declaration_name(first));
	if (first->library && !is_binary)
		g_string_append_printf(text, " (in %s)", first->library->name);
	if (side->count > 1)
		g_string_append_printf(text, " and %zu more", side->count - 1);
	return g_string_free(text, false);
}

static void locate_side(const struct comparison *comparison, const struct side *side,
			const char *verb, struct finding *finding)
{
	for (size_t i = 0; i < MIN(side->count, NAMED_DECLARATION_LIMIT); i++)
		declaration_locate(side->declarations[i], comparison->process, finding, "%s %s",
				   verb, REQUIRES_TEXT(comparison->clause));
}

static void set_fix(struct finding *finding, uint32_t clause)
{
	finding_set_fix(
		finding,
		"put `#pragma omp requires %s` in every file that has device code, through a "
		"common header; or in none, and map all the data that the kernels use",
		REQUIRES_TEXT(clause));
}

static struct finding *mismatch_finding(const struct comparison *comparison, bool was_fatal)
{
	const struct side with = find_side(comparison, true);
	const struct side without = find_side(comparison, false);

	if (!with.count || !without.count)
		return NULL;

	g_autofree char *requiring = describe_side(&with);
	g_autofree char *others = describe_side(&without);
	struct finding *finding = finding_new(
		"requires-mismatch", comparison->process, NULL, NULL,
		"%s is required by %s, but not by %s%s", REQUIRES_TEXT(comparison->clause),
		requiring, others, was_fatal ? "; the runtime ended the program for it" : "");

	locate_side(comparison, &with, "requires", finding);
	locate_side(comparison, &without, "does not require", finding);
	set_fix(finding, comparison->clause);
	finding->cause = comparison->clause;
	return finding;
}

/* A kernel's symbol begins with numbers that stand for its source file. */
static bool are_of_one_file(const struct entry *a, const struct entry *b)
{
	const unsigned underscores_up_to_function = 6; /* __omp_offloading_DEVICE_INODE_ */
	unsigned underscores = 0;

	for (size_t i = 0; a->symbol[i] && underscores < underscores_up_to_function; i++) {
		if (a->symbol[i] != b->symbol[i])
			return false;
		underscores += a->symbol[i] == '_';
	}
	return true;
}

/*
 * Without a symbol table, a run of entries that ends in a requires record may begin with silent
 * units. Returns an entry that suggests one: a global with a device copy, which unified memory
 * rules out; else a kernel of another file than the last, which could also be a header's.
 */
static const struct entry *find_suspect(const struct process *process, const struct unit *run)
{
	const struct entry *last_kernel = NULL;
	const struct entry *suspect = NULL;

	for (unsigned i = process->entries->len; i-- > 0;) {
		const struct entry *entry = g_ptr_array_index(process->entries, i);

		if (!unit_has(run, entry))
			continue;
		if (entry->kind == ENTRY_global && !strstr(entry->symbol, "_decl_tgt_ref_ptr"))
			return entry;
		if (entry->kind == ENTRY_kernel && !last_kernel)
			last_kernel = entry;
		else if (entry->kind == ENTRY_kernel && !are_of_one_file(entry, last_kernel))
			suspect = entry;
	}
	return suspect;
}

static struct finding *suspicion_finding(const struct comparison *comparison,
					 const struct declaration *declaration)
{
	const bool is_run = declaration->unit && !declaration->unit->is_exact &&
			    (declaration->flags & comparison->clause);
	const struct entry *suspect =
		is_run ? find_suspect(comparison->process, declaration->unit) : NULL;

	if (!suspect)
		return NULL;

	const bool is_kernel = suspect->kind == ENTRY_kernel;
	struct finding *finding = finding_new(
		"requires-mismatch", comparison->process, NULL, NULL,
		"a unit of %s requires unified_shared_memory, but that of %s %s not: without symbols, the units cannot be told apart",
		declaration->library->name, suspect->name, is_kernel ? "may" : "does");

	if (is_kernel) {
		finding->severity = SEVERITY_NOTE;
		sources_add_kernel(comparison->process, finding, suspect,
				   "this region is from another source file, or from a header");
	}
	finding_add_file(finding, declaration->library->path, 0, "has a unit that requires %s",
			 REQUIRES_TEXT(comparison->clause));
	set_fix(finding, comparison->clause);
	return finding;
}

static bool add_finding(struct report *report, struct finding *finding)
{
	if (finding)
		report_add_finding(report, finding);
	return finding;
}

void mismatch_report(const struct process *process, const GArray *declarations,
		     const char *conflict, struct report *report)
{
	struct comparison comparison = {process, declarations, REQUIRES_REVERSE_OFFLOAD};
	bool is_found = false;

	for (; comparison.clause & SHARED_CLAUSES; comparison.clause <<= 1)
		is_found |= add_finding(report, mismatch_finding(&comparison, conflict));
	if (!is_found && conflict) {
		struct finding *finding =
			finding_new("requires-mismatch", process, NULL, NULL, "%s", conflict);

		set_fix(finding, process->requirements & SHARED_CLAUSES);
		is_found = add_finding(report, finding);
	}
	comparison.clause = REQUIRES_UNIFIED_SHARED_MEMORY;
	for (unsigned i = 0; !is_found && i < declarations->len; i++)
		add_finding(report,
			    suspicion_finding(&comparison,
					      &g_array_index(declarations, struct declaration, i)));
}
