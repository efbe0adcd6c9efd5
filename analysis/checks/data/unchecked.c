/* What the checks could not look at. */
#include "analysis/checks/data/forms.h"
#include "analysis/report/draft.h"

#define NAMES_SHOWN 4
#define USE_EXACT "--check-data=exact checks them all"
#define NOT_FOLLOWED "The kernels' reads were not followed"

/* A sentence with an end has the variables between the two. */
static const struct {
	const char *begin, *end;
} sentences[] = {
	[BLIND_launches] = {"To keep the run short, some launches were not checked for ",
			    "; " USE_EXACT "."},
	[BLIND_accesses] = {"Only some of the kernels' accesses were followed in ",
			    "; " USE_EXACT "."},
	[BLIND_repeats] = {"Pointers, bounds and discarded results were checked in only some runs "
			   "of a repeated construct.",
			   NULL},
	[BLIND_host_reads] = {"The host's reads were sampled, four bytes at a time, in ",
			      "; " USE_EXACT "."},
	[BLIND_no_watchpoints] =
		{"The host's reads were not checked, as the system refused a hardware "
		 "watchpoint. It needs kernel.perf_event_paranoid at 2 or less; "
		 "--check-data=exact needs none.",
		 NULL},
	[BLIND_threads] = {"The host's reads were not checked, as the program has too many "
			   "threads; lower OMP_NUM_THREADS.",
			   NULL},
	[BLIND_opaque_device] = {"A GPU does not show what its kernels read; build the program for "
				 "the host device to check that too.",
				 NULL},
	[BLIND_debugger] = {"No reads were checked while a debugger or a tracer was attached.",
			    NULL},
	[BLIND_valgrind] = {"No reads were checked under Valgrind; --check-data=exact runs it by "
			    "itself, and checks them all.",
			    NULL},
	[BLIND_system_calls] = {NOT_FOLLOWED
				", as device code calls functions that may make system "
				"calls; " USE_EXACT ".",
				NULL},
	[BLIND_shared_with_mpi] = {NOT_FOLLOWED
				   " in memory whose device address MPI may have; " USE_EXACT ".",
				   NULL},
	[BLIND_blocked_signals] = {NOT_FOLLOWED " in a thread that blocks SIGSEGV or SIGTRAP.",
				   NULL},
	[BLIND_not_preloaded] = {"No reads and no releases of host memory were checked, as "
				 "libofftrace-heap.so was not preloaded.",
				 NULL},
	[BLIND_own_allocator] = {"Releases of host memory were not checked, as the program has an "
				 "allocator of its own.",
				 NULL},
	[BLIND_blocks] = {"There were too many blocks to guard and to watch them all.", NULL},
	[BLIND_unreadable_host] =
		{"No missing updates were looked for, as the system refused process_vm_readv.",
		 NULL},
	[BLIND_memory] = {"The host had too little memory to look for missing updates of ", "."},
	[BLIND_slow_tasks] =
		{"Missing waits were not looked for after some nowait constructs, which "
		 "could not be run to their end at once.",
		 NULL},
	[BLIND_unsure_waits] =
		{"Missing waits may have gone unseen, as some nowait constructs counted as "
		 "awaited at a dependence, a later construct or a wait that may not be for them.",
		 NULL},
};

struct blind_spot_entry {
	struct blind_spot_key {
		uint64_t reason;
		const char *name; /* Or NULL. */
	} key;
};

void unchecked_on_event(void *self, const struct step *step)
{
	struct data_state *state = process_slot(step->process, *(const struct slot *)self);
	struct blind_spot_key key = {EVENT_AS(unchecked, step->event)->reason, NULL};

	if (key.reason >= G_N_ELEMENTS(sentences))
		return;
	if (sentences[key.reason].end)
		key.name = step->mapping	? mapping_name(step->mapping)
			   : step->variable->id ? variable_name(step->variable)
						: "an allocated block";
	TALLY_GET(&state->blind_spots, struct blind_spot_entry, &key);
}

static int compare_names(const void *a, const void *b)
{
	return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}

static void add_sentence(struct report *report, uint64_t reason, GPtrArray *names)
{
	g_ptr_array_sort(names, compare_names);

	g_autofree char *list = words_list((const char *const *)names->pdata,
					   sentences[reason].end ? names->len : 0, NAMES_SHOWN);

	report_add_unchecked(report, "%s%s%s", sentences[reason].begin, list,
			     sentences[reason].end ?: "");
}

/* For each sentence's beginning, its variables as the keys of an object. */
void unchecked_draft(struct data_state *state, struct report *report)
{
	TALLY_FOR_EACH(const struct blind_spot_entry, entry, &state->blind_spots) {
		json_t *names = json_object();

		json_object_set_new_nocheck(names, entry->key.name ?: "", json_null());

		json_auto_t *draft = json_pack("{s{so}}", "unchecked",
					       sentences[entry->key.reason].begin, names);

		draft_add(report->drafts, draft, 0);
	}
	tally_clear(&state->blind_spots);
}

void unchecked_conclude(struct report *report)
{
	const json_t *draft = json_object_get(report->drafts, "unchecked");

	for (uint64_t reason = 0; reason < G_N_ELEMENTS(sentences); reason++) {
		g_autoptr(GPtrArray) names = g_ptr_array_new();
		const char *name;
		json_t *unused;

		json_object_foreach(json_object_get(draft, sentences[reason].begin), name, unused)
			g_ptr_array_add(names, (char *)name);
		if (names->len)
			add_sentence(report, reason, names);
	}
}
