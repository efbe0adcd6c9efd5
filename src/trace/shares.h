/*
 * A job's trace as its hosts' shares, which can be read apart; and the file in which the result of
 * reading one is kept.
 */
#ifndef OFFTRACE_TRACE_SHARES_H
#define OFFTRACE_TRACE_SHARES_H

#include "src/trace/side_file.h"

struct share {
	char *folder;
	char *name; /* Of its recording. */
	char *host;
	GPtrArray *launches; /* The names of its launchers' side files. */
	GChecksum *stamp;    /* Of those files. */
};

struct shares {
	GPtrArray *list; /* By name. */
	gboolean has_several_hosts;
};

/* FALSE if the folder holds anything that belongs to no share. It must be cleared in any case. */
gboolean shares_find(struct shares *shares, const char *folder);
void shares_clear(struct shares *shares);

/* The path of its recording's folder. The caller frees it. */
char *share_path(const struct share *share);

/*
 * `maker` stands for all else that a result depends on. A result is given only if neither that nor
 * any of the share's files has changed since share_stamp, and it is whole; else NULL.
 */
char *share_stamp(const struct share *share, const char *maker);
gboolean share_write_result(const char *path, const char *stamp, const GByteArray *result,
			    GError **error);
GBytes *share_read_result(const char *path, const char *stamp);

#define RESULT_SUFFIX ".result"

#endif
