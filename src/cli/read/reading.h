/* One reading of a trace. */
#ifndef OFFTRACE_CLI_READ_READING_H
#define OFFTRACE_CLI_READ_READING_H

struct request;

enum verdict {
	VERDICT_CLEAN,
	VERDICT_FAULTY,	   /* An error, a warning or an incomplete trace: --error-exitcode fires. */
	VERDICT_NO_REPORT, /* The reason is on stderr. */
};

/*
 * Prepares the request and answers it, from a folder or the URL of a live session. Says on stderr
 * what goes wrong.
 */
enum verdict reading_run(const struct request *request, const char *source);

#endif
