#include "src/cli/launch/program.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/cli/message.h"

#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static int refuse(const char *name, int error)
{
	const char *advice = "check the path";

	if (error != ENOENT)
		advice = "give an executable file";
	else if (g_file_test(name, G_FILE_TEST_EXISTS))
		advice =
			strchr(name, '/') ? "its interpreter is missing" : "put ./ before its name";
	cli_say("cannot run '%s': %s; %s", name, g_strerror(error), advice);
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

int program_check(const char *name)
{
	g_autofree char *path = g_find_program_in_path(name);

	if (path)
		return 0;
	return refuse(name, strchr(name, '/') && access(name, F_OK) == 0 ? EACCES : ENOENT);
}

int program_exec(char *const *command)
{
	execvp(command[0], command);
	return refuse(command[0], errno);
}

int program_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status)
					: WEXITSTATUS(wait_status);
}
