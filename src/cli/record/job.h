/* This launcher's place in a parallel job, from what mpiexec or srun put in its environment. */
#ifndef OFFTRACE_CLI_RECORD_JOB_H
#define OFFTRACE_CLI_RECORD_JOB_H

struct job {
	int rank;
	int ranks; /* 0 outside a job of several. */
};

struct job job_from_environment(void);

/* A word that this job's ranks agree on, at least within a host. The caller frees it. */
char *job_name(void);

#endif
