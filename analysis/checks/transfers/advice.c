#include "analysis/checks/transfers/advice.h"

#include "tracepoints/flags.h"

#define BY(cause) (1U << CAUSE_##cause)

static const char map_once[] = "map it once, with target data map(alloc: @) around these "
			       "constructs and within the life of its host memory";
static const char send_once[] = "send it once, with target data map(to: @) around these constructs";
static const char keep_on_device[] =
	"keep it on the device, with target data map(tofrom: @) around these constructs, and add "
	"target update from(@) wherever the host reads it in between";

static uint64_t avoidable(enum waste_form form, const struct clause_use *use)
{
	/* One edit cures both. */
	if (form == WASTE_OVERWRITTEN || form == WASTE_NEVER_READ)
		return use->forms[WASTE_OVERWRITTEN].avoidable +
		       use->forms[WASTE_NEVER_READ].avoidable;
	return use->forms[form].avoidable;
}

static bool is_always_right(enum waste_form form, const struct directive_clause *directive)
{
	const struct clause_use *use = &directive->use;
	const uint64_t firsts = use->forms[form].firsts;
	/* Most of its ranges never came again, so the few that did are chance. */
	const bool is_scattered = directive->most_firsts[form] > 1 && firsts > avoidable(form, use);

	return !is_scattered && avoidable(form, use) &&
	       avoidable(form, use) + firsts == use->executions[waste_form_action(form)];
}

static const char *drop_map_type(const struct clause_use *use, enum clause_action action)
{
	const bool is_always = use->type & MAP_ALWAYS;

	if (action == ACTION_SEND && use->type & MAP_FROM)
		return is_always ? "use map(always, from: @) and drop the to"
				 : "use map(from: @) and drop the to";
	if (action == ACTION_SEND)
		return "use map(alloc: @) and drop the to";
	if (use->type & MAP_TO)
		return is_always ? "use map(always, to: @) and drop the from"
				 : "use map(to: @) and drop the from";
	return use->is_entered ? "use map(alloc: @) and drop the from"
			       : "use map(release: @) and drop the from";
}

/* The edit that leaves out a clause's copies in one direction, and keeps all else that it does. */
static const char *drop_copy(const struct clause_use *use, enum clause_action action)
{
	if (use->causes[action] == BY(update))
		return "remove @ from this target update";
	if (use->causes[action] == BY(api))
		return "remove this call";
	return use->causes[action] & ~(BY(map) | BY(always)) ? NULL : drop_map_type(use, action);
}

/* A data region stops only the copies that a new mapping makes. */
static struct advice advise_on_send(enum waste_form form, const struct clause_use *use)
{
	static const char condition[] = "if nothing changes it on the device in between";
	const uint32_t causes = use->causes[ACTION_SEND];

	if (form == WASTE_SENT_AGAIN && use->is_written)
		return (struct advice){0};
	if (causes == BY(firstprivate) && form == WASTE_SENT_AGAIN)
		return (struct advice){"if no kernel writes it",
				       "drop the firstprivate, and send it once, with target data "
				       "map(to: @) around these constructs"};
	if (causes == BY(map) && !(use->type & MAP_ALWAYS))
		return form == WASTE_SENT_BACK
			       ? (struct advice){NULL, keep_on_device}
			       : (struct advice){"if no kernel writes it", send_once};
	if (causes & (BY(map) | BY(firstprivate)))
		return (struct advice){0};
	return (struct advice){condition, use->forms[form].firsts ? "send @ only the first time"
								  : drop_copy(use, ACTION_SEND)};
}

static struct advice advise_on_fetch(enum waste_form form, const struct clause_use *use)
{
	const bool is_within_target =
		use->is_on_target && use->type & MAP_TO &&
		(use->type & MAP_ALWAYS || use->causes[ACTION_SEND] == BY(map));

	if (form == WASTE_CAME_BACK)
		return (struct advice){
			is_within_target ? "if no kernel writes it"
					 : "if neither a kernel nor the host writes it in between",
			drop_copy(use, ACTION_FETCH)};
	return (struct advice){"unless the host changes it in between",
			       use->forms[form].firsts ? "fetch @ only the first time"
						       : drop_copy(use, ACTION_FETCH)};
}

/* With always, it would also copy for a caller that has mapped the data itself. */
bool advice_rules_out_region(const struct directive_clause *directive)
{
	return directive->use.finds_present && directive->use.type & (MAP_TO | MAP_FROM);
}

struct advice advice_for(enum waste_form form, const struct directive_clause *directive)
{
	const struct clause_use *use = &directive->use;

	if (!is_always_right(form, directive))
		return (struct advice){0};
	switch (form) {
	case WASTE_REPEATED_ALLOCATION:
		return (struct advice){NULL, advice_rules_out_region(directive) ? NULL : map_once};
	case WASTE_UNUSED_ALLOCATION:
		return (struct advice){NULL,
				       "remove @ from this directive, with its updates and its "
				       "release; or map it where a kernel needs it"};
	case WASTE_OVERWRITTEN:
	case WASTE_NEVER_READ:
		return (struct advice){NULL, drop_copy(use, ACTION_SEND)};
	case WASTE_SENT_AGAIN:
	case WASTE_SENT_BACK:
		return advise_on_send(form, use);
	default:
		return advise_on_fetch(form, use);
	}
}

bool advice_drops_send(const struct directive_clause *directive)
{
	return directive->use.forms[WASTE_OVERWRITTEN].wasted &&
	       is_always_right(WASTE_OVERWRITTEN, directive);
}

/* Inside a data region, a clause finds its data present and copies nothing. */
static void add_kept_copies(GString *text, uint32_t type)
{
	static const char *const types[] = {
		[MAP_TO] = "to", [MAP_FROM] = "from", [MAP_TO | MAP_FROM] = "tofrom"};
	const char *example = types[type & (MAP_TO | MAP_FROM)];

	if (example)
		g_string_append_printf(
			text,
			"; each clause inside that copies it then needs always, as in map(always, %s: @)",
			example);
	else
		g_string_append(text, "; a clause inside that copies it then needs always");
}

char *advice_text(struct advice advice, const struct advice_scope *scope, const char *variable)
{
	GString *text = g_string_new(NULL);

	if (advice.condition)
		g_string_printf(text, "%s, ", advice.condition);
	g_string_append(text, advice.change);
	if (advice.change == map_once)
		add_kept_copies(text, scope->type);
	if (scope->has_changes && (advice.change == send_once || advice.change == keep_on_device))
		g_string_append(text, "; the host changes it too, so begin the region after each "
				      "change and end it before the next");
	if (scope->has_several_ranges)
		g_string_append(text, "; do so for each array or section that comes through here");
	g_string_replace(text, "@", variable, 0);
	return g_string_free(text, false);
}
