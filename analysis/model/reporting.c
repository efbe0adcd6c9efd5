/* Puts the model's objects into a report, which keeps copies of what it needs. */
#include "analysis/model/internal.h"

#include <inttypes.h>

#include "analysis/util/words.h"

const struct place *site_place(const struct site *site, struct place *place)
{
	if (!site)
		return NULL;
	*place = (struct place){site->place, site->file,	 site->name,   site->object,
				site->line,  site->caller_count, site->callers};
	return place;
}

static enum severity usual_severity(const struct model *model, const char *id)
{
	for (unsigned i = 0; i < model->client_count; i++)
		for (const struct finding_kind *kind = model->clients[i].analysis->findings;
		     kind && kind->id; kind++)
			if (g_str_equal(kind->id, id))
				return kind->usual_severity;
	g_error("%s is not among its check's findings", id);
}

struct finding *finding_new(const char *id, const struct process *process, const struct site *site,
			    const char *variable, const char *message, ...)
{
	const struct model *model = process->run->model;
	struct finding *finding = finding_new_empty(id, usual_severity(model, id));

	finding->place = site && site->id ? g_strdup(site->place) : NULL;
	finding->variable = g_strdup(variable);
	finding->message = FORMAT_ARGUMENTS(message);
	labels_apply_to_finding(process, variable, finding);
	g_ptr_array_add(finding->processes, model->report->processes->pdata[process->index]);
	phases_apply_to_finding(process, site, variable, finding);
	return finding;
}

void finding_add_site(struct finding *finding, const struct site *site, const char *role, ...)
{
	finding_add_location(finding, PLACE_OF(site), FORMAT_ARGUMENTS(role));
}

void finding_add_file(struct finding *finding, const char *file, uint32_t line, const char *role,
		      ...)
{
	const char *name = *file ? path_last_part(file) : "?";
	g_autofree char *text = line ? g_strdup_printf("%s:%" PRIu32, name, line) : g_strdup(name);

	finding_add_location(finding, &(struct place){text, file, "", "", .line = line},
			     FORMAT_ARGUMENTS(role));
}
