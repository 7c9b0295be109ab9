#include "daemon/server/listener.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/server/connection.h"
#include "daemon/server/log.h"

#define ACCEPTS_PER_PASS 32

struct listener {
    void (*take)(void *context, int client);
    void *context;
    struct event *incoming;
    struct event *retry;
    int descriptor;
    int spare; /* given up for a moment, to have a descriptor to refuse a client on */
};

static int accept_client(const struct listener *listener)
{
    return accept4(listener->descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

static void take_spare(struct listener *listener)
{
    if (listener->spare < 0)
        listener->spare = fcntl(listener->descriptor, F_DUPFD_CLOEXEC, 0);
}

/* False, with errno set, if there was no one to refuse or no way to. */
static bool refuse_client(struct listener *listener)
{
    if (listener->spare < 0)
        return false;
    close(listener->spare);
    listener->spare = -1;
    const int client = accept_client(listener);
    const int error = errno;
    if (client >= 0) {
        struct fault fault;
        fault_set(&fault, FAULT_LIMIT, NULL,
                  "the daemon is out of file descriptors; try again later, or raise its limit");
        connection_refuse(client, &fault);
    }
    take_spare(listener);
    errno = error;
    return client >= 0;
}

/* The socket stays readable while accept fails, so the loop would spin. */
static void back_off(struct listener *listener)
{
    static const struct timeval pause = {.tv_usec = 100000};
    log_message(LOG_WARNING, "cannot accept a connection: %s", strerror(errno));
    if (event_add(listener->retry, &pause) == 0)
        event_del(listener->incoming);
}

static void on_retry(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct listener *listener = context;
    take_spare(listener);
    if (event_add(listener->incoming, NULL) < 0)
        back_off(listener);
}

static void on_incoming(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct listener *listener = context;
    for (int i = 0; i < ACCEPTS_PER_PASS; i++) {
        const int client = accept_client(listener);
        if (client >= 0) {
            listener->take(listener->context, client);
        } else if ((errno != EMFILE && errno != ENFILE) || !refuse_client(listener)) {
            if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
                back_off(listener);
            return;
        }
    }
}

struct listener *listener_new(struct event_base *base, int descriptor,
                              void (*take)(void *context, int client), void *context)
{
    struct listener *listener = malloc(sizeof *listener);
    if (!listener)
        return NULL;
    *listener = (struct listener){
        .take = take,
        .context = context,
        .incoming = event_new(base, descriptor, EV_READ | EV_PERSIST, on_incoming, listener),
        .retry = evtimer_new(base, on_retry, listener),
        .descriptor = descriptor,
        .spare = -1,
    };
    take_spare(listener);
    if (listener->incoming && listener->retry && event_add(listener->incoming, NULL) == 0)
        return listener;
    const int error = errno;
    listener_free(listener);
    errno = error;
    return NULL;
}

void listener_free(struct listener *listener)
{
    if (!listener)
        return;
    if (listener->incoming)
        event_free(listener->incoming);
    if (listener->retry)
        event_free(listener->retry);
    if (listener->spare >= 0)
        close(listener->spare);
    free(listener);
}
