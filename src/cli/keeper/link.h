/*
 * The socket of the keeper that records into a folder on this host. Its name comes from the folder,
 * so every launcher finds it, and only one can create it. Messages are JSON objects.
 */
#ifndef OFFTRACE_CLI_KEEPER_LINK_H
#define OFFTRACE_CLI_KEEPER_LINK_H

#include "src/trace/side_file.h"

/* Each of these returns a descriptor, or -1 with errno. Only the same user is let through. */
int link_listen(const char *folder);
int link_accept(int listener);
int link_connect(const char *folder);

/* Takes over `message`. */
void link_send(int link, json_t *message);

/* NULL once the other side has gone. The caller owns the result. */
json_t *link_receive(int link);

/* Sends {"request": `request`}. */
void link_request(int link, const char *request);

/* Takes over `answer`, and sends it with the name of the request. */
void link_answer(int link, const json_t *request, json_t *answer);

/* If this host is just completing the folder's trace, its launchers being dead, waits for that. */
void link_await_recording(const char *folder);

#endif
