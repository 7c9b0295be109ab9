/* The typed calls whose result is one number. */
#include "client/lib/internal.h"
#include "proto/scan.h"

static int64_t finish_with_number(struct request *request, const char *method, const char *key)
{
    struct text result;
    int64_t number = request_finish(request, method, &result);
    if (result.bytes && (!scan_integer(scan_find(result, key), &number) || number < 0))
        return status_fail(request->timerd, TIMERD_INTERNAL, NULL, "the reply to %s has no %s",
                           method, key);
    return number;
}

static int64_t change_timers(struct timerd *timerd, const char *method, const char *match,
                             int64_t id)
{
    struct request request = request_start(timerd);
    request_string(&request, match && strchr(match, '*') ? "match" : "name", match);
    if (id != 0)
        request_integer(&request, "id", id);
    return finish_with_number(&request, method, "count");
}

int64_t timerd_cancel(struct timerd *timerd, const char *match, int64_t id)
{
    const int64_t count = change_timers(timerd, "timer.cancel", match, id);
    if (count > 0 && match && !timerd->async)
        connection_drop_firings(timerd, match, id);
    return count;
}

int64_t timerd_pause(struct timerd *timerd, const char *match, int64_t id)
{
    return change_timers(timerd, "timer.pause", match, id);
}

int64_t timerd_resume(struct timerd *timerd, const char *match, int64_t id)
{
    return change_timers(timerd, "timer.resume", match, id);
}

int64_t timerd_subscribe(struct timerd *timerd, const char *match, unsigned flags)
{
    if (timerd && (flags & ~(unsigned)TIMERD_WITH_CHANGES))
        return status_fail(timerd, TIMERD_INVALID_PARAMS, "flags",
                           "flags %#x need a newer libtimerd than " TIMERD_VERSION, flags);
    struct request request = request_start(timerd);
    request_string(&request, "match", match);
    request_json(&request, "changes", flags & TIMERD_WITH_CHANGES ? "true" : NULL);
    return finish_with_number(&request, "subscribe", "subscription");
}

int64_t timerd_take(struct timerd *timerd, const char *queue, int prefetch)
{
    struct request request = request_start(timerd);
    request_string(&request, "queue", queue);
    request_integer(&request, "prefetch", prefetch);
    return finish_with_number(&request, "job.take", "waiting");
}

static int64_t report(struct timerd *timerd, const char *method, const char *job,
                      const char *result_json)
{
    struct request request = request_start(timerd);
    request_string(&request, "job", job);
    request_json(&request, "result", result_json);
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
