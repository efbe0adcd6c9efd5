#include "src/runtime/observers/output.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <unistd.h>

#include "src/runtime/base/site.h"
#include "src/runtime/registry/registry.h"

/* The program may have made stderr non-blocking, or its signals may interrupt the write. */
static bool should_write_again(void)
{
	if (errno == EAGAIN)
		return poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1) > 0 ||
		       errno == EINTR;
	return errno == EINTR;
}

/* Not through stdio: a thread of the program may hold its lock while it waits for this one. */
void output_line(struct text *line)
{
	const int saved_errno = errno;
	const size_t size = line->length + 1;

	line->bytes[line->length] = '\n';
	for (size_t done = 0; done < size;) {
		const ssize_t written = write(STDERR_FILENO, line->bytes + done, size - done);

		if (written > 0)
			done += (size_t)written;
		else if (written == 0 || !should_write_again())
			break;
	}
	errno = saved_errno;
}

static const char *name_of(void *context, enum field_kind kind, uint32_t id)
{
	(void)context;
	if (kind == FIELD_ENTRY) {
		const struct entry *entry = registry_entry_by_id(id);

		return entry ? entry->name : NULL;
	}
	return kind == FIELD_SITE ? site_by_id(id)->where : site_by_id(id)->name;
}

const struct event_names runtime_names = {name_of, NULL};
