/* Where the installed parts are. Each is found from the executable, so an install may be moved. */
#ifndef OFFTRACE_CLI_LAYOUT_H
#define OFFTRACE_CLI_LAYOUT_H

/* A file in the runtime's folder, or with NULL the folder itself. The caller frees the path. */
char *layout_runtime_path(const char *name);

#endif
