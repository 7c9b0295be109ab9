#include "client/runner/descriptors.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static void close_between(int first, int end)
{
    /* The call came with Linux 5.9. */
    if (first >= end || syscall(SYS_close_range, first, end - 1, 0) == 0)
        return;
    const long limit = sysconf(_SC_OPEN_MAX);
    for (int fd = first; fd < end && fd < limit; fd++)
        close(fd);
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

void descriptors_keep_only(int *kept, size_t count)
{
    qsort(kept, count, sizeof *kept, compare);
    int first = 0;
    for (size_t i = 0; i < count; i++) {
        close_between(first, kept[i]);
        first = kept[i] < 0 ? 0 : kept[i] + 1;
    }
    close_between(first, INT_MAX);
}

union enclosure {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool descriptors_send(int socket, const void *packet, size_t size, int fd)
{
    union enclosure enclosure = {.bytes = ""};
    enclosure.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(enclosure.bytes + CMSG_LEN(0), &fd, sizeof fd);
    const struct msghdr message = {
        .msg_iov = &(struct iovec){(void *)packet, size},
        .msg_iovlen = 1,
        .msg_control = &enclosure,
        .msg_controllen = fd < 0 ? 0 : sizeof enclosure,
    };
    return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

ssize_t descriptors_receive(int socket, void *packet, size_t size, int *fd)
{
    union enclosure enclosure = {.bytes = ""};
    struct msghdr message = {
        .msg_iov = &(struct iovec){packet, size},
        .msg_iovlen = 1,
        .msg_control = &enclosure,
        .msg_controllen = sizeof enclosure,
    };
    const ssize_t received = recvmsg(socket, &message, MSG_DONTWAIT);
    if (received > 0 && message.msg_controllen > 0 && enclosure.header.cmsg_type == SCM_RIGHTS) {
        if (*fd >= 0)
            close(*fd);
        memcpy(fd, enclosure.bytes + CMSG_LEN(0), sizeof *fd);
    }
    return received;
}
