/* A timer is a delayed job whose body is the name and any payload. */
#include "proto/emit.h"
#include "tests/bench/server.h"
#include "tests/bench/systems/system.h"

static void serve(const struct trial *trial)
{
    struct buffer address = {0};
    buffer_printf(&address, "unix:%s", trial_path(SERVER_SOCKET));
    must(!address.failed, "naming the socket");
    server_exec((const char *[]){"beanstalkd", "-l", buffer_string(&address),
                                 trial->durable ? "-b" : NULL, trial_path(""), "-f0", NULL});
}

static void write_set(struct buffer *out, const struct trial *trial, struct order order)
{
    EMIT(out, "put 0 ");
    emit_integer(out, order.after / SECOND);
    buffer_add(out, trial->payload ? TEXT(" 30 116\r\n") : TEXT(" 30 16\r\n"));
    name_write(out, order.number, false);
    buffer_add(out, trial->payload ? TEXT(PAYLOAD "\r\n") : TEXT("\r\n"));
}

static void check_set(struct link *link, struct text line, uint64_t place, bool replaces)
{
    (void)place, (void)replaces;
    const uint64_t id = NUMBER_AFTER(line, "INSERTED ");
    if (id <= link->last_id)
        line_reject(line, "a rising job id");
    link->last_id = id;
}

static uint64_t statistic(struct link *link, struct text key)
{
    /* The lines that follow end in LF and make up `size` bytes; then comes a blank one. */
    const uint64_t size = NUMBER_AFTER(link_ask(link, "stats-tube default\r\n"), "OK ");
    uint64_t value = 0;
    for (uint64_t seen = 0; seen < size;) {
        const struct text line = link_await(link);
        seen += line.length + 1;
        if (line_starts(line, key))
            value = line_number(line_after(line, key));
    }
    return value;
}

static uint64_t count_ready(struct link *link)
{
    return statistic(link, TEXT("current-jobs-ready: "));
}

static uint64_t count(struct link *link)
{
    return statistic(link, TEXT("current-jobs-delayed: ")) + count_ready(link);
}

static void reserve(struct link *link)
{
    if (link->takes_left > 0) {
        link->takes_left--;
        EMIT(&link->output, "reserve\r\n");
    }
}

static void take(struct link *link, uint64_t jobs)
{
    link->takes_left = jobs;
    for (int i = 0; i < PREFETCH; i++)
        reserve(link);
}

static enum work_news read_work(struct link *link, struct text line, uint64_t *number)
{
    if (link->step == 0 && text_equal(line, TEXT("DELETED")))
        return NEWS_ACKED;
    if (link->step == 0) {
        link->last_id = NUMBER_AFTER(line, "RESERVED ");
        link->step = 1;
        return NEWS_NONE;
    }
    link->step = 0;
    *number = name_read(line);
    EMIT(&link->output, "delete ");
    emit_unsigned(&link->output, link->last_id);
    EMIT(&link->output, "\r\n");
    reserve(link);
    return NEWS_TAKEN;
}

/* One reserve at a time: a second, while it waited, would hold up the delete behind it. */
static void listen(struct link *link)
{
    link->takes_left = UINT64_MAX;
    reserve(link);
    link_flush(link);
}

static bool read_firing(struct link *link, struct text line, uint64_t *number)
{
    return read_work(link, line, number) == NEWS_TAKEN;
}

const struct system beanstalkd = {
    .serve = serve,
    .write_set = write_set,
    .check_set = check_set,
    .count = count,
    .listen = listen,
    .read_firing = read_firing,
    .count_ready = count_ready,
    .take = take,
    .read_work = read_work,
};
