#include "client/cli/queues.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "client/common/describe.h"
#include "proto/reader.h"

const char *const queues_flags[] = {"concurrency", "rate", "per", "burst", "key-concurrency", NULL};
const char *const queues_params[] = {"concurrency", "rate", "per", "burst", "key_concurrency"};

bool queues_put_setting(struct buffer *params, size_t index, const char *typed, bool has_period,
                        const char *dashes)
{
    const char *flag = queues_flags[index];
    const bool is_rate = strcmp(flag, "rate") == 0;
    if (strcmp(flag, "per") == 0) {
        put_string(params, "per", typed);
        return true;
    }
    char *end;
    errno = 0;
    const int64_t number = strtoll(typed, &end, 10);
    if (end == typed || errno != 0 || (*end && !(is_rate && *end == '/')))
        return FAIL(false, "%s%s takes a whole number%s, not '%s'", dashes, flag,
                    is_rate ? ", as in 100 or 100/m" : "", typed);
    if (*end && has_period)
        return FAIL(false, "%srate %s has its period already, so leave out %sper", dashes, typed,
                    dashes);
    put_integer(params, queues_params[index], number);
    if (*end)
        put_string(params, "per",
                   phrase_of("%s%s", ascii_is_letter(end[1]) ? "1" : "", end + 1).text);
    return true;
}

enum status queues_fetch(struct listing *queues, struct link *link)
{
    return listing_fetch(queues, link, "queue.list", "{}");
}

int64_t queues_total(const struct listing *queues, const char *key)
{
    int64_t total = 0;
    for (size_t i = 0; i < queues->count; i++)
        total += field_integer(queues->items[i].json, key);
    return total;
}

bool queues_serve(const struct listing *queues, struct text timer)
{
    return field_integer(listing_find(queues, field_phrase(timer, "queue").text), "workers") > 0 &&
           !field_is_true(scan_find(timer, "job"), "unserved");
}

const char *queues_worker_word(const char *queue)
{
    return command_payload_is_for_queue(text_of(queue)) ? "runner" : "worker";
}

struct phrase queues_describe_worker(struct text timer)
{
    return phrase_of("%s%s%s", queues_worker_word(field_phrase(timer, "queue").text),
                     field_exists(timer, "runs_on") ? " on " : "",
                     field_phrase(timer, "runs_on").text);
}

struct phrase queues_describe_lack(const struct listing *queues, struct text timer)
{
    const bool needs_one = field_is(timer, "state", "waiting")
                               ? !timer_job_is(timer, "assigned")
                               : field_is(timer, "queue", RUN_QUEUE_NAME) &&
                                     (field_exists(timer, "remaining") || timer_awaits_head(timer));
    if (!needs_one || queues_serve(queues, timer))
        return (struct phrase){""};
    return phrase_of("no %s", queues_describe_worker(timer).text);
}

static struct phrase describe_pause(struct text queue)
{
    /* To the nearest second, since it is a countdown, which a restart can move a little. */
    const nanos until = field_seconds(queue, "until") + SECOND / 2;
    return field_exists(queue, "until") ? phrase_of("paused until %s", format_moment(until).text)
                                        : phrase_of("paused");
}

static struct phrase describe_rate(struct text queue)
{
    const int64_t burst = field_integer(queue, "burst");
    return phrase_of("%" PRId64 " per %s%s", field_integer(queue, "rate"),
                     format_span_exactly(field_seconds(queue, "per")).text,
                     burst > 1 ? phrase_of(" (burst %" PRId64 ")", burst).text : "");
}

struct phrase queues_describe_hold(const struct listing *queues, struct text timer, struct text job)
{
    const struct text queue = listing_find(queues, field_phrase(timer, "queue").text);
    if (field_is(job, "held_by", "paused"))
        return phrase_of("queue %s", describe_pause(queue).text);
    if (field_is(job, "held_by", "concurrency"))
        return phrase_of("queue's limit of %" PRId64 " at once",
                         field_integer(queue, "concurrency"));
    if (field_is(job, "held_by", "rate"))
        return phrase_of("queue's rate of %s", describe_rate(queue).text);
    if (!field_is(job, "held_by", "key"))
        return field_phrase(job, "held_by");
    return phrase_of(
        "%s %s%s%s", timer_is_command(timer) ? "lock" : "key", field_phrase(timer, "key").text,
        field_exists(job, "holder") ? ", held by " : "", field_phrase(job, "holder").text);
}

struct phrase queues_describe_limits(struct text queue)
{
    struct phrase all = {""};
    if (field_is_true(queue, "paused"))
        all = phrase_of(", %s", describe_pause(queue).text);
    if (field_exists(queue, "concurrency"))
        all = phrase_of("%s, %" PRId64 " at once", all.text, field_integer(queue, "concurrency"));
    if (field_exists(queue, "rate"))
        all = phrase_of("%s, %s", all.text, describe_rate(queue).text);
    if (field_exists(queue, "key_concurrency"))
        all =
            phrase_of("%s, %" PRId64 " per key", all.text, field_integer(queue, "key_concurrency"));
    return phrase_of("%s", all.text + strspn(all.text, ", "));
}
