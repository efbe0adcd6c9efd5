#include "src/runtime/observers/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/runtime/base/failure_report.h"
#include "tracepoints/trace_event.h"

#define HEAD TRACE_EVENTS_HEAD
#define TAIL TRACE_EVENTS_TAIL
#define BUFFER_SIZE 65536
#define LONGEST_DELAY_NS 100000000

struct profile_file {
	pthread_mutex_t mutex;
	uint32_t pid;
	char *path;
	int descriptor;
	struct stat identity;
	off_t tail_offset;
	uint64_t write_time;
	bool has_elements;
	bool is_finishing;
	bool has_failed;
	size_t length;
	char buffer[BUFFER_SIZE + sizeof(TAIL)];
};

/* A child makes a new one: another thread of its parent may have held the mutex. */
static struct profile_file *_Atomic current;

/* Absolute, as the program may change its folder. */
static char *requested_path;

static bool has_descriptor(const struct profile_file *file)
{
	struct stat now;

	return fstat(file->descriptor, &now) == 0 && now.st_dev == file->identity.st_dev &&
	       now.st_ino == file->identity.st_ino;
}

/* O_NONBLOCK refuses a FIFO that would hang the program. */
static bool open_path(struct profile_file *file)
{
	file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
	return file->descriptor >= 0 && fstat(file->descriptor, &file->identity) == 0;
}

static bool write_at(const struct profile_file *file, const char *bytes, size_t size, off_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written =
			pwrite(file->descriptor, bytes + done, size - done, offset + (off_t)done);

		if (written <= 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

/* After a failed write, such as on a full disk: ends the file where it was last whole. */
static void restore_tail(const struct profile_file *file)
{
	const int cause = errno;

	if (file->tail_offset && !ftruncate(file->descriptor, file->tail_offset + strlen(TAIL)))
		write_at(file, TAIL, strlen(TAIL), file->tail_offset);
	errno = cause;
}

/* The program may have closed the descriptor, and its number may now be one of its own files. */
static bool flush(struct profile_file *file)
{
	if (!has_descriptor(file) && !open_path(file))
		return false;
	memcpy(file->buffer + file->length, TAIL, sizeof(TAIL));
	if (!write_at(file, file->buffer, file->length + strlen(TAIL), file->tail_offset)) {
		restore_tail(file);
		return false;
	}
	file->tail_offset += (off_t)file->length;
	file->length = 0;
	return true;
}

static void append(struct profile_file *file, const char *bytes, size_t size)
{
	memcpy(file->buffer + file->length, bytes, size);
	file->length += size;
}

static struct profile_file *new_file(uint32_t pid)
{
	struct profile_file *file = must_allocate(1, sizeof(*file));

	pthread_mutex_init(&file->mutex, NULL);
	file->pid = pid;
	file->descriptor = -1;
	append(file, HEAD, strlen(HEAD));
	return file;
}

static bool start_writing(struct profile_file *file)
{
	return (!S_ISREG(file->identity.st_mode) || !ftruncate(file->descriptor, 0)) && flush(file);
}

static bool start_own_file(struct profile_file *file)
{
	free(file->path);
	file->path = must_format("%s.%u", requested_path, file->pid);
	return open_path(file) && start_writing(file);
}

static bool start_requested_file(struct profile_file *file)
{
	file->path = must_copy_string(requested_path);
	if (!open_path(file))
		return false;
	if (S_ISREG(file->identity.st_mode) && flock(file->descriptor, LOCK_EX | LOCK_NB) &&
	    errno == EWOULDBLOCK) {
		close(file->descriptor);
		return start_own_file(file);
	}
	return start_writing(file);
}

/* The report is an event, which comes back here: so the caller has released the mutex. */
static void report(const struct profile_file *file, int cause)
{
	failure_report(
		FAILURE(ERROR_bad_setting),
		"LIBOMPTARGET_PROFILE: cannot write %s: %s. Name a regular file that has room",
		file->path, strerror(cause));
}

static char *absolute_path(const char *path)
{
	char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
	char *absolute = folder ? must_format("%s/%s", folder, path) : must_copy_string(path);

	free(folder);
	return absolute;
}

bool profile_file_create(const char *path)
{
	struct profile_file *file = new_file((uint32_t)getpid());

	requested_path = absolute_path(path);
	store_release(&current, file);
	if (start_requested_file(file))
		return true;
	report(file, errno);
	return false;
}

/* A child's first event comes while it has only one thread. */
static struct profile_file *file_of_process(uint32_t pid)
{
	struct profile_file *file = load_acquire(&current);

	if (file->pid == pid)
		return file;
	if (has_descriptor(file))
		close(file->descriptor);
	file = new_file(pid);
	store_release(&current, file);
	file->has_failed = !start_own_file(file);
	if (file->has_failed)
		report(file, errno);
	return file;
}

static bool add_element(struct profile_file *file, uint64_t time, const struct text *element)
{
	const char *separator = file->has_elements ? ",\n" : "\n";

	if (file->length + strlen(separator) + element->length > BUFFER_SIZE && !flush(file))
		return false;
	append(file, separator, strlen(separator));
	append(file, element->bytes, element->length);
	file->has_elements = true;
	if (!file->is_finishing && time < file->write_time + LONGEST_DELAY_NS)
		return true;
	file->write_time = time;
	return flush(file);
}

static void unlock(struct profile_file *file, bool fails_now)
{
	const int cause = errno;

	file->has_failed |= fails_now;
	pthread_mutex_unlock(&file->mutex);
	if (fails_now)
		report(file, cause);
}

void profile_file_add(uint32_t pid, uint64_t time, const struct text *element)
{
	struct profile_file *file = file_of_process(pid);

	pthread_mutex_lock(&file->mutex);
	unlock(file, !file->has_failed && !add_element(file, time, element));
}

void profile_file_finish(uint32_t pid)
{
	struct profile_file *file = file_of_process(pid);

	pthread_mutex_lock(&file->mutex);
	file->is_finishing = true;
	unlock(file, !file->has_failed && !flush(file));
}
