/* The floor: the least that any timer service on a socket must do. Its first connection sends
 * "NAME SECONDS" and is answered "ok"; its second gets "NAME" when the time is up. All delays are
 * equal, so a queue serves for a heap. */
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "proto/emit.h"
#include "tests/bench/server.h"
#include "tests/bench/systems/system.h"

#define CAPACITY 65536

struct alarm {
    nanos due;
    uint64_t number;
};

struct queue {
    struct alarm *alarms;
    size_t head;
    size_t tail;
    int timer;
};

/* Setting the timer also clears its expiry, so it is never read. */
static void arm(const struct queue *queue)
{
    struct itimerspec setting = {0};
    if (queue->head < queue->tail)
        setting.it_value = timespec_of(queue->alarms[queue->head].due);
    must(timerfd_settime(queue->timer, TFD_TIMER_ABSTIME, &setting, NULL) == 0, "timerfd_settime");
}

static void take_requests(struct queue *queue, struct link *setter)
{
    link_read(setter);
    const nanos time = now();
    for (struct text line; link_next(setter, &line);) {
        if (queue->tail == CAPACITY)
            fail("the relay is full");
        queue->alarms[queue->tail++] =
            (struct alarm){time + (nanos)NUMBER_AFTER(line, " ") * SECOND, name_read(line)};
        if (queue->tail == queue->head + 1)
            arm(queue);
        EMIT(&setter->output, "ok\n");
    }
    link_flush(setter);
}

static void fire(struct queue *queue, struct link *listener)
{
    const nanos time = now();
    for (; queue->head < queue->tail && queue->alarms[queue->head].due <= time; queue->head++) {
        name_write(&listener->output, queue->alarms[queue->head].number, false);
        EMIT(&listener->output, "\n");
    }
    link_flush(listener);
    arm(queue);
}

static struct link *accept_link(int door)
{
    const int descriptor = accept(door, NULL, NULL);
    must(descriptor >= 0, "accept");
    return link_new(descriptor);
}

static void serve(const struct trial *trial)
{
    (void)trial;
    const struct sockaddr_un address = server_address();
    const int door = socket(AF_UNIX, SOCK_STREAM, 0);
    must(door >= 0 && bind(door, (const struct sockaddr *)&address, sizeof address) == 0 &&
             listen(door, 2) == 0,
         "listening");
    struct link *setter = accept_link(door);
    struct link *listener = accept_link(door);
    struct queue queue = {.alarms = allocate(CAPACITY, sizeof(struct alarm)),
                          .timer = timerfd_create(CLOCK_MONOTONIC, 0)};

    const int poller = epoll_create1(0);
    const int watched[] = {setter->descriptor, queue.timer};
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        struct epoll_event event = {.events = EPOLLIN, .data.fd = watched[i]};
        must(epoll_ctl(poller, EPOLL_CTL_ADD, watched[i], &event) == 0, "epoll_ctl");
    }
    for (struct epoll_event event; epoll_wait(poller, &event, 1, -1) == 1;) {
        if (event.data.fd == queue.timer)
            fire(&queue, listener);
        else
            take_requests(&queue, setter);
    }
}

static void write_set(struct buffer *out, const struct trial *trial, struct order order)
{
    (void)trial;
    name_write(out, order.number, false);
    EMIT(out, " ");
    emit_integer(out, order.after / SECOND);
    EMIT(out, "\n");
}

static void check_set(struct link *link, struct text line, uint64_t place, bool replaces)
{
    (void)link, (void)place, (void)replaces;
    line_expect(line, "ok");
}

static bool read_firing(struct link *link, struct text line, uint64_t *number)
{
    (void)link;
    *number = name_read(line);
    return true;
}

const struct system relay = {
    .serve = serve,
    .write_set = write_set,
    .check_set = check_set,
    .read_firing = read_firing,
};
