/* Descriptors between timerctl and the processes that it forks. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Closes all but those in `kept`, which it sorts. A negative one is ignored. */
void descriptors_keep_only(int *kept, size_t count);

/* Sends one packet without waiting, and with it a copy of `fd`, unless that is -1. */
bool descriptors_send(int socket, const void *packet, size_t size, int fd);

/* As recv() without waiting. A descriptor that comes with the packet replaces `*fd`, which is
 * closed. */
ssize_t descriptors_receive(int socket, void *packet, size_t size, int *fd);
