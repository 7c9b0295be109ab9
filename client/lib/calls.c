/* The typed calls whose result is one number. */
#include "client/lib/internal.h"
#include "proto/put.h"
#include "proto/scan.h"

static int64_t finish_with_number(struct request *request, const char *method, const char *key)
{
    struct text result;
    int64_t number = request_finish(request, method, &result);
    if (result.bytes && (!scan_integer(scan_find(result, key), &number) || number < 0))
        return STATUS_FAIL(request->timerd, TIMERD_INTERNAL, NULL, "the reply to %s has no %s",
                           method, key);
    return number;
}

static int64_t change_timers(struct timerd *timerd, const char *method, const char *match,
                             int64_t id, bool skips)
{
    struct request request = request_start(timerd);
    request_string(&request, match && strchr(match, '*') ? "match" : "name", match);
    if (id != 0)
        request_integer(&request, "id", id);
    request_json(&request, "skip", skips ? "true" : NULL);
    return finish_with_number(&request, method, "count");
}

int64_t timerd_cancel(struct timerd *timerd, const char *match, int64_t id)
{
    const int64_t count = change_timers(timerd, "timer.cancel", match, id, false);
    if (count > 0 && match && !timerd->async)
        connection_drop_firings(timerd, match, id);
    return count;
}

int64_t timerd_pause(struct timerd *timerd, const char *match, int64_t id)
{
    return change_timers(timerd, "timer.pause", match, id, false);
}

int64_t timerd_resume(struct timerd *timerd, const char *match, int64_t id)
{
    return change_timers(timerd, "timer.resume", match, id, false);
}

int64_t timerd_resume_skipping(struct timerd *timerd, const char *match, int64_t id)
{
    return change_timers(timerd, "timer.resume", match, id, true);
}

int64_t timerd_subscribe(struct timerd *timerd, const char *match, unsigned flags)
{
    if (timerd && (flags & ~(unsigned)(TIMERD_WITH_CHANGES | TIMERD_WITH_RUNS)))
        return STATUS_FAIL(timerd, TIMERD_INVALID_PARAMS, "flags",
                           "flags %#x need a newer libtimerd than " TIMERD_VERSION, flags);
    struct request request = request_start(timerd);
    request_string(&request, "match", match);
    request_json(&request, "changes", flags & TIMERD_WITH_CHANGES ? "true" : NULL);
    request_json(&request, "runs", flags & TIMERD_WITH_RUNS ? "true" : NULL);
    return finish_with_number(&request, "subscribe", "subscription");
}

static int64_t take(struct timerd *timerd, const char *queue, int prefetch, bool confirms)
{
    struct request request = request_start(timerd);
    request_string(&request, "queue", queue);
    request_integer(&request, "prefetch", prefetch);
    request_json(&request, "confirm", confirms ? "true" : NULL);
    return finish_with_number(&request, "job.take", "waiting");
}

int64_t timerd_take(struct timerd *timerd, const char *queue, int prefetch)
{
    return take(timerd, queue, prefetch, false);
}

int64_t timerd_take_confirming(struct timerd *timerd, const char *queue, int prefetch)
{
    return take(timerd, queue, prefetch, true);
}

static int64_t report(struct timerd *timerd, const char *method, const char *job,
                      const char *result_json)
{
    struct request request = request_start(timerd);
    request_string(&request, "job", job);
    /* The daemon drops a result that is too large and counts the answer, but only if it can read
     * the line. So a huge one is sent as a blank that is just too large. */
    if (timerd && result_json && strlen(result_json) > LIMIT_PAYLOAD_BYTES) {
        put_key(&timerd->params, "result");
        buffer_printf(&timerd->params, "\"%*s\"", (int)LIMIT_RESULT_BYTES, "");
    } else {
        request_json(&request, "result", result_json);
    }
    return finish_with_number(&request, method, "count");
}

int64_t timerd_ack(struct timerd *timerd, const char *job, const char *result_json)
{
    return report(timerd, "job.ack", job, result_json);
}

int64_t timerd_retry(struct timerd *timerd, const char *job, const char *result_json)
{
    return report(timerd, "job.retry", job, result_json);
}

int64_t timerd_fail(struct timerd *timerd, const char *job, const char *result_json)
{
    return report(timerd, "job.fail", job, result_json);
}

int64_t timerd_skip(struct timerd *timerd, const char *job, const char *result_json)
{
    return report(timerd, "job.skip", job, result_json);
}

int64_t timerd_release(struct timerd *timerd, const char *job, int64_t after_ns)
{
    struct request request = request_start(timerd);
    request_string(&request, "job", job);
    if (after_ns != 0 && after_ns != TIMERD_ZERO)
        request_seconds(&request, "after", after_ns);
    return finish_with_number(&request, "job.release", "count");
}

int64_t timerd_touch(struct timerd *timerd, const char *job)
{
    return report(timerd, "job.touch", job, NULL);
}

int64_t timerd_queue_set(struct timerd *timerd, const struct timerd_queue *queue)
{
    /* Later members go after this one. */
    const size_t first_size = offsetof(struct timerd_queue, key_concurrency) + sizeof(int64_t);
    struct timerd_queue copy = {0};
    const int checked = request_copy_struct(timerd, "queue", queue, first_size, &copy, sizeof copy);
    if (checked < 0)
        return checked;
    const struct {
        const char *key;
        int64_t value;
        void (*add)(struct request *request, const char *key, int64_t value);
    } settings[] = {
        {"concurrency", copy.concurrency, request_integer},
        {"rate", copy.rate, request_integer},
        {"per", copy.per_ns, request_seconds},
        {"burst", copy.burst, request_integer},
        {"key_concurrency", copy.key_concurrency, request_integer},
    };
    const char *unset[COUNT_OF(settings) + 1] = {0};
    size_t count = 0;
    struct request request = request_start(timerd);
    request_string(&request, "queue", copy.name);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (settings[i].value == TIMERD_ZERO)
            unset[count++] = settings[i].key;
        else if (settings[i].value != 0)
            settings[i].add(&request, settings[i].key, settings[i].value);
    }
    put_strings(&timerd->params, "unset", unset);
    return finish_with_number(&request, "queue.set", "waiting");
}

int64_t timerd_queue_pause(struct timerd *timerd, const char *queue, int64_t for_ns)
{
    struct request request = request_start(timerd);
    request_string(&request, "queue", queue);
    if (for_ns != 0)
        request_seconds(&request, "resume_after", for_ns);
    return finish_with_number(&request, "queue.pause", "waiting");
}

int64_t timerd_queue_resume(struct timerd *timerd, const char *queue)
{
    struct request request = request_start(timerd);
    request_string(&request, "queue", queue);
    return finish_with_number(&request, "queue.resume", "waiting");
}
