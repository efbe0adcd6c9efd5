#include "analysis/compare/comparison.h"

#include "analysis/report/report.h"
#include "analysis/util/words.h"
#include "src/trace/side_file.h"

/* Smaller changes of time are the machine's noise. */
#define NOTABLE_NANOSECONDS 1000000
#define NOTABLE_SHARE_OF_RUN 100

static const char *const measures[] = {"copies",     "bytes",  "allocations", "launches",
				       "peak_bytes", "blocks", "block_bytes", "time_ns"};

struct sides {
	const struct profile *old, *new;
	double tolerance;
	json_t *result;
};

struct change {
	const struct amount *amount; /* The new one, if there is one. */
	uint64_t old, new;
	double weight;
};

char *measure_text(const char *measure, uint64_t value)
{
	if (g_str_has_suffix(measure, "bytes"))
		return g_strdup(BYTES_TEXT(value));
	return g_strdup(g_str_has_suffix(measure, "_ns") ? DURATION_TEXT(value)
							 : COUNT_TEXT(value, NULL));
}

static bool has_grown(const struct sides *sides, uint64_t old, uint64_t new)
{
	return (double)new > (double)old *(1 + sides->tolerance / 100);
}

static bool is_compared(const struct sides *sides, enum measure measure)
{
	return sides->old->is_known[measure] && sides->new->is_known[measure];
}

static bool has_fallen(const struct sides *sides, enum measure measure)
{
	return has_grown(sides, sides->new->totals[measure], sides->old->totals[measure]);
}

G_GNUC_PRINTF(3, 4)
static void add_sentence(const struct sides *sides, const char *list, const char *format, ...)
{
	g_autofree char *sentence = FORMAT_ARGUMENTS(format);

	json_array_append_new(json_object_get(sides->result, list), side_text(sentence));
}

static void fail_on_growth(const struct sides *sides, const char *subject, enum measure measure,
			   uint64_t old, uint64_t new)
{
	g_autofree char *from = measure_text(measures[measure], old),
			*to = measure_text(measures[measure], new);

	add_sentence(sides, "reasons", "%s of %s grew from %s to %s", measures[measure], subject,
		     from, to);
}

static bool has_caveat(const json_t *report, const char *caveat)
{
	const json_t *caveats = json_object_get(report, "caveats");

	for (size_t i = 0; i < json_array_size(caveats); i++)
		if (!g_strcmp0(json_string_value(json_array_get(caveats, i)), caveat))
			return true;
	return false;
}

/* What was not recorded would read as nothing. But two runs may be cut to the same part. */
static void compare_coverage(const struct sides *sides, const char *name, const json_t *report,
			     const json_t *other)
{
	const json_t *caveats = json_object_get(report, "caveats");
	bool is_complete = json_is_true(json_object_get(report, "complete"));

	for (size_t i = 0; i < json_array_size(caveats); i++) {
		const char *caveat = json_string_value(json_array_get(caveats, i)) ?: "";

		add_sentence(sides, "caveats", "%s: %s", name, caveat);
		is_complete &= g_str_has_prefix(caveat, OBSERVED_CAVEAT) ||
			       (g_str_has_prefix(caveat, PART_CAVEAT) && has_caveat(other, caveat));
	}
	if (!is_complete)
		add_sentence(sides, "reasons", "the %s run is incomplete", name);
}

/* Keeping data on the device, or fusing kernels, saves work and may take more memory at once. */
static bool is_traded(const struct sides *sides, enum measure measure)
{
	const bool is_less_work = has_fallen(sides, MEASURE_BYTES) ||
				  has_fallen(sides, MEASURE_ALLOCATIONS) ||
				  has_fallen(sides, MEASURE_LAUNCHES);

	if (measure == MEASURE_BLOCKS)
		return is_less_work &&
		       sides->new->totals[measure] + sides->new->totals[MEASURE_ALLOCATIONS] <=
			       sides->old->totals[measure] +
				       sides->old->totals[MEASURE_ALLOCATIONS];
	if (measure == MEASURE_BLOCK_BYTES)
		return is_less_work || has_fallen(sides, MEASURE_BLOCKS) ||
		       has_fallen(sides, MEASURE_PEAK);
	return measure == MEASURE_PEAK && (is_less_work || has_fallen(sides, MEASURE_BLOCK_BYTES));
}

static void compare_totals(const struct sides *sides)
{
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		const uint64_t old = sides->old->totals[measure], new = sides->new->totals[measure];

		if (!is_compared(sides, measure)) {
			add_sentence(sides, "caveats", "One of the reports has no table of %s.",
				     measures[measure]);
			continue;
		}
		json_object_set_new(
			json_object_get(sides->result, "totals"), measures[measure],
			json_pack("{sI sI}", "old", (json_int_t)old, "new", (json_int_t) new));
		if (measure != MEASURE_TIME && !is_traded(sides, measure) &&
		    has_grown(sides, old, new))
			fail_on_growth(sides, "the run", measure, old, new);
	}
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *first = a, *second = b;

	return COMPARE(first->amount->measure == MEASURE_TIME, second->amount->measure == MEASURE_TIME)
		       ?: COMPARE(second->weight, first->weight)
		       ?: COMPARE(first->amount->measure, second->amount->measure)
		       ?: g_strcmp0(first->amount->variable, second->amount->variable)
		       ?: g_strcmp0(first->amount->direction, second->amount->direction);
}

/* A change is as large as its share of its measure's total, so that all measures can be ranked. */
static void add_change(GArray *changes, const struct sides *sides, const struct amount *amount,
		       uint64_t old, uint64_t new)
{
	struct change change = {amount, old, new, 0};
	const enum measure measure = change.amount->measure;

	if (change.old == change.new || !is_compared(sides, measure))
		return;
	change.weight = (double)(MAX(change.old, change.new) - MIN(change.old, change.new)) /
			(double)MAX(sides->old->totals[measure], sides->new->totals[measure]);
	g_array_append_val(changes, change);
}

static GArray *list_changes(const struct sides *sides, GHashTable *old, GHashTable *new)
{
	GArray *changes = g_array_new(false, false, sizeof(struct change));
	GHashTableIter iterator;
	const struct amount *amount;
	void *key;

	for (g_hash_table_iter_init(&iterator, new);
	     g_hash_table_iter_next(&iterator, &key, (void **)&amount);) {
		const struct amount *earlier = g_hash_table_lookup(old, key);

		add_change(changes, sides, amount, earlier ? earlier->value : 0, amount->value);
	}
	for (g_hash_table_iter_init(&iterator, old);
	     g_hash_table_iter_next(&iterator, &key, (void **)&amount);)
		if (!g_hash_table_contains(new, key))
			add_change(changes, sides, amount, amount->value, 0);
	g_array_sort(changes, compare_changes);
	return changes;
}

/* A new name may be an old array's, and what one variable gains in a better run another has lost.
 */
static void compare_variables(const struct sides *sides)
{
	g_autoptr(GArray) changes =
		list_changes(sides, sides->old->variables, sides->new->variables);

	FOR_EACH_ITEM(const struct change, change, changes) {
		const enum measure measure = change->amount->measure;

		if (measure < MEASURE_PEAK && has_grown(sides, change->old, change->new) &&
		    sides->new->totals[measure] >= sides->old->totals[measure] &&
		    (change->old ||
		     has_grown(sides, sides->old->totals[measure], sides->new->totals[measure])))
			fail_on_growth(sides, change->amount->variable, measure, change->old,
				       change->new);
	}
}

static bool is_noise(const struct sides *sides, const struct change *change)
{
	const uint64_t less = MIN(change->old, change->new), more = MAX(change->old, change->new);
	const json_t *run =
		json_object_get(json_object_get(sides->new->report, "totals"), "nanoseconds");

	return change->amount->measure == MEASURE_TIME &&
	       (!has_grown(sides, less, more) || more - less < NOTABLE_NANOSECONDS ||
		more - less < (uint64_t)json_integer_value(run) / NOTABLE_SHARE_OF_RUN);
}

static void compare_rows(const struct sides *sides)
{
	g_autoptr(GArray) changes = list_changes(sides, sides->old->rows, sides->new->rows);

	FOR_EACH_ITEM(const struct change, change, changes) {
		const struct amount *amount = change->amount;

		if (!is_noise(sides, change))
			json_array_append_new(
				json_object_get(sides->result, "changes"),
				json_pack("{ss ss sO? ss? sI sI}", "measure",
					  measures[amount->measure], "variable", amount->variable,
					  "place", amount->place, "direction",
					  *amount->direction ? amount->direction : NULL, "old",
					  (json_int_t)change->old, "new", (json_int_t)change->new));
	}
}

static char *finding_key(const json_t *finding)
{
	g_autofree char *where =
		location_key(json_array_get(json_object_get(finding, "locations"), 0));

	return g_strconcat(side_get_text(finding, "severity"), " ", where, NULL);
}

static bool is_same_finding(const void *a, const void *b)
{
	g_autofree char *first = finding_key(a), *second = finding_key(b);

	return g_str_equal(first, second);
}

static bool is_alarm(const json_t *finding)
{
	return !g_str_equal(side_get_text(finding, "severity"), "note");
}

static bool is_as_grave(const void *a, const void *b)
{
	return is_alarm(a) == is_alarm(b);
}

/* Takes out of both lists each pair that `matches`. */
static void cancel_pairs(GPtrArray *own, GPtrArray *others,
			 bool (*matches)(const void *, const void *))
{
	for (unsigned i = own->len; i--;) {
		for (unsigned other = 0; other < others->len; other++) {
			if (matches(own->pdata[i], others->pdata[other])) {
				g_ptr_array_remove_index(own, i);
				g_ptr_array_remove_index(others, other);
				break;
			}
		}
	}
}

static int compare_findings(const void *a, const void *b)
{
	const json_t *first = *(json_t *const *)a, *second = *(json_t *const *)b;

	return COMPARE(is_alarm(second), is_alarm(first))
		       ?: g_strcmp0(side_get_text(first, "message"),
				    side_get_text(second, "message"));
}

/* Those of `side` that `other` lacks. One that has only moved to another function is not among
 * them. */
static GPtrArray *findings_only_in(const struct profile *side, const struct profile *other)
{
	GPtrArray *found = g_ptr_array_new();
	GHashTableIter iterator;
	void *key, *alike;

	for (g_hash_table_iter_init(&iterator, side->findings);
	     g_hash_table_iter_next(&iterator, &key, &alike);) {
		GPtrArray *own = g_ptr_array_copy(alike, NULL, NULL),
			  *known = g_hash_table_lookup(other->findings, key);
		g_autoptr(GPtrArray) others =
			known ? g_ptr_array_copy(known, NULL, NULL) : g_ptr_array_new();

		cancel_pairs(own, others, is_same_finding);
		cancel_pairs(own, others, is_as_grave);
		g_ptr_array_extend_and_steal(found, own);
	}
	g_ptr_array_sort(found, compare_findings);
	return found;
}

/* A variable was renamed, or labelled. */
static bool differs_only_in_name(const void *a, const void *b)
{
	return is_same_finding(a, b) &&
	       json_equal(json_object_get(a, "id"), json_object_get(b, "id")) &&
	       json_equal(json_object_get(a, "bytes"), json_object_get(b, "bytes")) &&
	       json_equal(json_object_get(a, "count"), json_object_get(b, "count"));
}

static void set_findings(const struct sides *sides, const char *key, const GPtrArray *findings)
{
	json_t *list = json_array();

	FOR_EACH(json_t, finding, findings)
		json_array_append(list, finding);
	json_object_set_new(sides->result, key, list);
}

static void compare_all_findings(const struct sides *sides)
{
	g_autoptr(GPtrArray) came = findings_only_in(sides->new, sides->old);
	g_autoptr(GPtrArray) went = findings_only_in(sides->old, sides->new);
	size_t alarms = 0;

	cancel_pairs(came, went, differs_only_in_name);
	FOR_EACH(const json_t, finding, came)
		alarms += is_alarm(finding);
	if (alarms)
		add_sentence(sides, "reasons", "%s",
			     alarms == 1 ? "an error or a warning is new"
					 : "errors or warnings are new");
	set_findings(sides, "new_findings", came);
	set_findings(sides, "gone_findings", went);
}

json_t *profiles_compare(const struct profile *old, const struct profile *new, double tolerance)
{
	const struct sides sides = {old, new, tolerance,
				    json_pack("{si sf sb s[] s[] s{} s[]}", "schema", 1,
					      "tolerance", tolerance, "regressed", false, "reasons",
					      "caveats", "totals", "changes")};

	compare_coverage(&sides, "old", old->report, new->report);
	compare_coverage(&sides, "new", new->report, old->report);
	compare_all_findings(&sides);
	compare_variables(&sides);
	compare_totals(&sides);
	compare_rows(&sides);
	json_object_set_new(
		sides.result, "regressed",
		json_boolean(json_array_size(json_object_get(sides.result, "reasons"))));
	return sides.result;
}
