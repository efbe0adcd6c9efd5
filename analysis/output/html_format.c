/* The HTML format: the files of page/ and the report's data, joined into one document. */
#include <string.h>

#include "analysis/output/page_json.h"

#define REPORT_ROOM 2000000

/* From page.S. */
extern const char page_html[], page_style[], page_script[];

/* Writes the template up to its next blank, and returns what follows the blank. */
static const char *write_up_to(const char *template, const char *blank, FILE *output)
{
	const char *found = strstr(template, blank);

	fwrite(template, 1, found - template, output);
	return found + strlen(blank);
}

static void html_write(const struct report *report, const struct options *options)
{
	FILE *output = options->output;
	json_t *data = report_to_json(report);
	const char *rest = write_up_to(page_html, "@STYLE@", output);

	page_trim(data, REPORT_ROOM);
	json_object_set(data, "picture", report->picture);
	fputs(page_style, output);
	rest = write_up_to(rest, "@REPORT@", output);
	page_write_json(data, output);
	rest = write_up_to(rest, "@SCRIPT@", output);
	fputs(page_script, output);
	fputs(rest, output);
	json_decref(data);
}

const struct format html_format = {
	.name = "html",
	.needs_picture = true,
	.write = html_write,
};
