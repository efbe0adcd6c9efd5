#include "analysis/checks/observed/deviation_findings.h"

#include "analysis/util/words.h"
#include "src/util/fortran.h"

/* Each % stands for the variable. */
struct wording {
	const char *deed, *standard, *way_around;
};

#define LEFT_MAPPED \
	(1U << DEVIATION_other_device | 1U << DEVIATION_exit_ignored | 1U << DEVIATION_not_freed)
#define WITHOUT_MAPPER "write the mapper's clauses out on the directive, in place of the mapper"
/* Flang gives a mapper to every type with an allocatable component. */
#define BY_COMPONENTS \
	"map the components that are used, each by itself, in place of the whole variable, here and in the regions that use it"

static const struct wording wordings[] = {
	[DEVIATION_other_device] =
		{"left % on the device where its region began, and did not copy it back",
		 "a target data region ends where it began, whatever the default device is by then",
		 "name the device in a device clause on the directive"},
	[DEVIATION_closed_library] =
		{"took % for the variable of a library that had been closed",
		 "each load of a library has variables of its own",
		 "open the library with RTLD_NODELETE, so that it is loaded only once"},
	[DEVIATION_exit_ignored] =
		{"ignored an exit that names more of % than is mapped",
		 "the part that is mapped is released, after a copy back if its map type has from",
		 "name the same section of % as where it was mapped"},
	[DEVIATION_not_refused] =
		{"let a routine associate or disassociate %, which was mapped in another way",
		 "the routine fails, and the mapping stays as it is",
		 "associate only memory that is not mapped, and disassociate only what you have associated"},
	[DEVIATION_not_stopped] = {"went on, though % has the present modifier and was not present",
				   "the program stops with an error",
				   "map % earlier, or test omp_target_is_present"},
	[DEVIATION_allocated_again] = {"allocated % again, though it was present",
				       "the clause uses the storage that is there",
				       "keep % mapped with a target enter data of its own"},
	[DEVIATION_not_allocated] =
		{"did not allocate %, and so took it for present",
		 "it gets new storage, and the copies that its map type asks for",
		 "end what the runtime has left at that address with target exit data map(delete: %) before this"},
	[DEVIATION_not_freed] =
		{"kept % on the device after its last reference had gone",
		 "it is freed, after a copy back if its map type has from",
		 "map % with target enter data, and end it with target exit data map(delete: %), after a target update from if the host needs its values"},
	[DEVIATION_freed_early] =
		{"freed % while it was still referenced", "it stays until its count is 0",
		 "map % once for the whole of its use, with the ompx_hold modifier"},
	[DEVIATION_constant_written] = {"copied % back into read-only memory",
					"a constant is not written", "add map(to: %)"},
	[DEVIATION_not_copied] =
		{"did not copy % to the device", "the clause copies it",
		 "name the data only once on this directive, or copy it with target update to(%)"},
	[DEVIATION_extra_copy] = {"copied % to the device unasked",
				  "the device keeps its own values",
				  "map it with alloc, and copy it with target update"},
	[DEVIATION_pointer_overwritten] =
		{"overwrote an attached pointer in % with the host's address",
		 "an attached pointer keeps its value on the device",
		 "use target update to(%) in place of the always modifier"},
	[DEVIATION_not_attached] = {"did not attach the pointer to %",
				    "the device's pointer gets the address of its pointee",
				    "give the kernel the pointee through a local pointer"},
};

static const struct wording wordings_from_device[] = {
	[DEVIATION_not_copied] = {"did not copy % back from the device",
				  "the clause copies what is mapped of it",
				  "copy what is mapped with target update from before this"},
	[DEVIATION_extra_copy] = {"copied % back from the device unasked",
				  "the host keeps its own values",
				  "map it with alloc, and copy it with target update"},
	[DEVIATION_pointer_overwritten] =
		{"changed the host's value of an attached pointer in %",
		 "such a pointer keeps its value on the host",
		 "map % with to or alloc here, or assign to the pointer again afterwards"},
};

static const struct wording other_elements = {
	"copied other elements of % than the section names", "exactly the section is copied",
	"update one contiguous part at a time, or the whole range that holds the section"};

static const struct wording second_copy = {
	"did not take % for the declare target variable, and so does not reach the kernels' copy",
	"that variable is always present, and clauses copy to and from it",
	"declare the variable without static and without hidden visibility"};

static const struct wording kept_pointer = {
	"allocated the pointer of % too, and never frees it",
	"only the section is mapped, and nothing stays",
	"none is needed; to be rid of it, use a local copy of the pointer, both in the clauses and in the kernels"};

void deviant_clause_take(struct deviant_clause *clause, const struct step *step)
{
	const struct event_deviation *event = EVENT_AS(deviation, step->event);

	if (event->kind >= G_N_ELEMENTS(wordings))
		return;
	if (!clause->kinds || event->kind < clause->first.kind ||
	    (event->kind == clause->first.kind && event->times > clause->first.times))
		clause->first = *event;
	clause->kinds |= 1U << event->kind;
	if (step->mapping && !clause->mapping_name)
		clause->mapping_name = mapping_name(step->mapping);
	if (step->mapping && !clause->mapped_at && step->mapping->site->id)
		clause->mapped_at = step->mapping->site;
}

/* It changes no result, and every program with a global pointer has it on LLVM 19. */
static bool is_kept_pointer(const struct event_deviation *event)
{
	return event->kind == DEVIATION_not_freed && event->mapping_kind == MAPPING_pointer &&
	       !(event->type & MAP_COMPONENT);
}

static struct wording choose_wording(const struct deviant_clause *clause)
{
	const struct event_deviation *event = &clause->first;
	const bool is_from_device = event->direction == DIRECTION_from_device &&
				    event->kind < G_N_ELEMENTS(wordings_from_device) &&
				    wordings_from_device[event->kind].deed;
	const char *file = clause->key.site->file;
	struct wording wording = (is_from_device ? wordings_from_device : wordings)[event->kind];

	if (is_kept_pointer(event))
		return kept_pointer;
	if (event->type & MAP_STRIDED)
		return other_elements;
	if (event->mapping_kind == MAPPING_global &&
	    (event->kind == DEVIATION_allocated_again ||
	     (event->kind == DEVIATION_not_copied && !(event->type & MAP_COMPONENT))))
		return second_copy;
	if (event->type & MAP_COMPONENT && event->kind > DEVIATION_not_stopped &&
	    event->kind != DEVIATION_pointer_overwritten)
		wording.way_around =
			source_is_fortran(file, strlen(file)) ? BY_COMPONENTS : WITHOUT_MAPPER;
	return wording;
}

static char *fill_in(const char *text, const char *variable)
{
	g_auto(GStrv) parts = g_strsplit(text, "%", 0);

	return g_strjoinv(variable, parts);
}

static void link_effects(struct finding *finding, const struct deviant_clause *clause,
			 const char *name)
{
	if (clause->first.kind == DEVIATION_constant_written)
		finding_link(finding, RELATION_EFFECT, "crash", name, NULL);
	if (clause->mapped_at && (clause->kinds & LEFT_MAPPED))
		finding_link(finding, RELATION_EFFECT, "mapping-overlap", NULL,
			     PLACE_OF(clause->mapped_at));
	if (clause->first.mapping_kind != MAPPING_global)
		return;
	finding_link(finding, RELATION_EFFECT, "update-unmapped", name, NULL);
	finding_link(finding, RELATION_EFFECT, "global-unreachable", name, NULL);
}

struct finding *deviant_clause_finding(const struct deviant_clause *clause,
				       const struct process *process)
{
	const struct wording wording = choose_wording(clause);
	const char *name = *clause->key.variable->name ? clause->key.variable->name : clause->mapping_name ?: UNNAMED;
	g_autofree char *deed = fill_in(wording.deed, name);
	g_autofree char *way_around = fill_in(wording.way_around, name);
	struct finding *finding = finding_new("runtime-deviation", process, clause->key.site, name,
					      "the runtime %s (%s on device %d)", deed,
					      BYTES_TEXT(clause->first.size), clause->first.device);

	if (clause->mapped_at && clause->mapped_at->bare != clause->key.site)
		finding_add_site(finding, clause->mapped_at, "mapped here");
	finding_add_site(
		finding, clause->key.site, "by the standard, %s%s", wording.standard,
		clause->first.type & MAP_COMPONENT
			? "; later copies of this data can be lost or repeated too, and get no finding of their own"
			: "");
	finding_set_fix(finding, "%s", way_around);
	finding->count = MAX(clause->first.times, 1);
	finding->bytes = clause->first.size;
	finding->cause = clause->first.kind;
	if (is_kept_pointer(&clause->first))
		finding->severity = SEVERITY_NOTE;
	link_effects(finding, clause, name);
	return finding;
}
