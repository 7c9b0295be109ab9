#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "proto/emit.h"
#include "tests/bench/server.h"
#include "tests/bench/systems/system.h"

#define OPENING "{\"jsonrpc\":\"2.0\","

static void serve(const struct trial *trial)
{
    server_exec((const char *[]){settings.timerd_path, "--socket", trial_path(SERVER_SOCKET),
                                 "--state-dir", trial_path("state"), trial->spin ? "--spin" : NULL,
                                 settings.spin, NULL});
}

void timerd_write(struct link *link, const char *method, const char *params, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, params);
    vsnprintf(text, sizeof text, params, arguments);
    va_end(arguments);
    buffer_printf(&link->output, OPENING "\"id\":0,\"method\":\"%s\",\"params\":{%s}}\n", method,
                  text);
}

struct text timerd_result(struct link *link)
{
    return AFTER(link_ask(link, ""), "\"result\":");
}

static void write_set(struct buffer *out, const struct trial *trial, struct order order)
{
    EMIT(out, OPENING "\"id\":");
    emit_unsigned(out, order.place);
    EMIT(out, ",\"method\":\"timer.set\",\"params\":{\"name\":\"");
    name_write(out, order.number, trial->group_each);
    buffer_printf(out, "\",\"%s\":", order.at ? "at" : trial->periodic ? "every" : "after");
    emit_seconds(out, order.at ? order.at : order.after);
    if (!trial->durable)
        EMIT(out, ",\"lifetime\":\"memory\"");
    if (trial->payload)
        EMIT(out, ",\"payload\":\"" PAYLOAD "\"");
    if (trial->queued)
        EMIT(out, ",\"queue\":\"bench\"");
    if (trial->long_lease)
        EMIT(out, ",\"lease\":3600");
    if (trial->jobs_per_key > 0)
        buffer_printf(out, ",\"key\":\"k%" PRIu64 "\"",
                      order.number % (trial->count / trial->jobs_per_key));
    EMIT(out, "}}\n");
}

static void check_set(struct link *link, struct text line, uint64_t place, bool replaces)
{
    if (NUMBER_AFTER(line, OPENING "\"id\":") != place)
        line_reject(line, "replies in the order of the requests");
    const struct text result = AFTER(line, "\"result\":{");
    const uint64_t id = NUMBER_AFTER(result, "\"id\":");
    if (id <= link->last_id)
        line_reject(line, "a rising timer id");
    link->last_id = id;
    line_after(result,
               replaces ? TEXT("\"outcome\":\"replaced\"") : TEXT("\"outcome\":\"created\""));
}

static uint64_t count(struct link *link)
{
    timerd_write(link, "daemon.stats", " ");
    return NUMBER_AFTER(timerd_result(link), "\"timers\":");
}

static void listen(struct link *link)
{
    timerd_write(link, "subscribe", "\"match\":\"" HEARD_PATTERN "\"");
    timerd_result(link);
}

uint64_t timerd_firing(struct text line)
{
    const struct text params = AFTER(line, OPENING "\"method\":\"timer.fired\",\"params\":{");
    if (NUMBER_AFTER(params, "\"count\":") != 1)
        line_reject(line, "a count of 1");
    return name_read(AFTER(params, "\"name\":\""));
}

static bool read_firing(struct link *link, struct text line, uint64_t *number)
{
    (void)link;
    *number = timerd_firing(line);
    return true;
}

static uint64_t count_ready(struct link *link)
{
    timerd_write(link, "queue.list", " ");
    const struct text waiting = line_find(timerd_result(link), TEXT("\"waiting\":"));
    return waiting.bytes ? line_number(waiting) : 0;
}

static void take(struct link *link, uint64_t jobs)
{
    (void)jobs;
    timerd_write(link, "job.take", "\"queue\":\"bench\",\"prefetch\":%d", PREFETCH);
}

static enum work_news read_work(struct link *link, struct text line, uint64_t *number)
{
    if (line_starts(line, TEXT(OPENING "\"id\":0,"))) {
        AFTER(line, "\"result\":{\"waiting\":");
        return NEWS_NONE;
    }
    if (line_starts(line, TEXT(OPENING "\"id\":1,"))) {
        AFTER(line, "\"result\":{\"count\":1}");
        return NEWS_ACKED;
    }
    const struct text params = AFTER(line, OPENING "\"method\":\"job.assigned\",\"params\":{");
    *number = name_read(AFTER(params, "\"name\":\""));
    struct text job = AFTER(params, "\"job\":\"");
    job.length -= AFTER(job, "\"").length;
    EMIT(&link->output, OPENING "\"id\":1,\"method\":\"job.ack\",\"params\":{\"job\":\"");
    buffer_add(&link->output, job);
    EMIT(&link->output, "}}\n");
    return NEWS_TAKEN;
}

const struct system timerd = {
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
