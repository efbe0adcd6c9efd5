/*
 * The socket of the keeper that records into a folder on this host. Its name comes from the folder,
 * so every launcher finds it, and only one can create it. Messages are JSON objects.
 */
#ifndef OFFTRACE_CLI_RECORD_LINK_H
#define OFFTRACE_CLI_RECORD_LINK_H

#include "src/cli/record/facts.h"

/* Each of these returns a descriptor, or -1 with errno. Only the same user is let through. */
int link_listen(const char *folder);
int link_accept(int listener);
int link_connect(const char *folder);

/* Takes over `message`. */
void link_send(int link, json_t *message);

/* NULL once the other side has gone. The caller owns the result. */
json_t *link_receive(int link);

/* Sends {"request": `request`}, and receives. */
json_t *link_ask(int link, const char *request);

#endif
