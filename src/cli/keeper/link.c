#include "src/cli/keeper/link.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define LARGEST_MESSAGE (4 * PATH_MAX)
#define AWAIT_SECONDS 30

static int close_with_error(int fd, int error)
{
	close(fd);
	errno = error;
	return -1;
}

/* An abstract name, since the folder may be shared by hosts, and its path be of any length. */
static int open_socket(const char *folder, struct sockaddr_un *address)
{
	struct stat file;

	if (stat(folder, &file))
		return -1;
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	(void)snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1,
		       "offtrace/%u/%x/%lx/%lx", getuid(), g_str_hash(g_get_host_name()),
		       file.st_dev, file.st_ino);
	return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
}

static int check_peer(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != getuid())
		return close_with_error(fd, EPERM);
	return fd;
}

int link_listen(const char *folder)
{
	struct sockaddr_un address;
	int fd = open_socket(folder, &address);

	if (fd >= 0 && (bind(fd, (void *)&address, sizeof(address)) || listen(fd, SOMAXCONN)))
		return close_with_error(fd, errno);
	return fd;
}

int link_accept(int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	return fd < 0 ? -1 : check_peer(fd);
}

int link_connect(const char *folder)
{
	struct sockaddr_un address;
	int fd = open_socket(folder, &address);

	if (fd < 0)
		return -1;
	if (connect(fd, (void *)&address, sizeof(address)))
		return close_with_error(fd, errno);
	return check_peer(fd);
}

void link_send(int link, json_t *message)
{
	g_autofree char *text = json_dumps(message, JSON_COMPACT);

	if (text)
		send(link, text, strlen(text), MSG_NOSIGNAL);
	json_decref(message);
}

json_t *link_receive(int link)
{
	char text[LARGEST_MESSAGE];
	ssize_t size = TEMP_FAILURE_RETRY(recv(link, text, sizeof(text), 0));

	return size > 0 ? json_loadb(text, size, 0, NULL) : NULL;
}

void link_request(int link, const char *request)
{
	link_send(link, json_pack("{ss}", "request", request));
}

void link_answer(int link, const json_t *request, json_t *answer)
{
	json_object_set(answer, "request", json_object_get(request, "request"));
	link_send(link, answer);
}

void link_await_recording(const char *folder)
{
	const struct timeval limit = {.tv_sec = AWAIT_SECONDS};
	int link = link_connect(folder);

	if (link < 0)
		return;
	setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	link_request(link, "await");
	json_decref(link_receive(link));
	close(link);
}
