/* timerd_set(), and the rules that let its struct grow. */
#include "client/lib/internal.h"
#include "proto/reader.h"
#include "proto/scan.h"

/* The struct as first released, which is the least that any caller has. */
#define FIRST_SIZE (offsetof(struct timerd_timer, paused) + sizeof(int32_t))

/* A member added in what is now padding could not be told from an old caller's garbage. So new
 * members go at the end, and the last one is named here. */
#define END_OF(member)                                                                             \
    (offsetof(struct timerd_timer, member) + sizeof((struct timerd_timer){0}.member))
_Static_assert(sizeof(struct timerd_timer) == END_OF(fixed_jitter),
               "the struct must not end in padding");

static const char *const outcomes[] = {
    [TIMERD_CREATED] = "\"created\"",
    [TIMERD_REPLACED] = "\"replaced\"",
    [TIMERD_UPDATED] = "\"updated\"",
    [TIMERD_KEPT] = "\"kept\"",
};

static void add_time(struct request *request, const char *key, int64_t value)
{
    if (value != 0)
        request_seconds(request, key, value == TIMERD_ZERO ? 0 : value);
}

static void add_count(struct request *request, const char *key, int64_t value)
{
    if (value != 0)
        request_integer(request, key, value == TIMERD_ZERO ? 0 : value);
}

static void add_params(struct request *request, const struct timerd_timer *timer)
{
    /* So that a delay which works out as 0 needs no special case in the caller. */
    const bool is_update = timer->if_exists && strcmp(timer->if_exists, "update") == 0;
    const struct text more = text_of(timer->more_json);
    const bool has_more_dates = more.bytes && scan_is_flawless(more) &&
                                (scan_find(text_trimmed(more), "cron").bytes ||
                                 scan_find(text_trimmed(more), "calendar").bytes);
    const bool is_due_at_once = !timer->after_ns && !timer->at_ns && !timer->every_ns &&
                                !timer->cron && !timer->calendar && !timer->rest_ns &&
                                !timer->boot_ns && !timer->follows && !timer->rrule &&
                                !has_more_dates && !is_update;

    request_string(request, "name", timer->name);
    request_string(request, "cron", timer->cron);
    request_string(request, "calendar", timer->calendar);
    request_string(request, "tz", timer->tz);
    request_string(request, "clock", timer->clock);
    request_string(request, "missed", timer->missed);
    request_string(request, "if_exists", timer->if_exists);
    request_string(request, "lifetime", timer->lifetime);
    request_string(request, "queue", timer->queue);
    request_string(request, "payload", timer->payload);
    request_json(request, "payload", timer->payload_json);
    add_time(request, "after", is_due_at_once ? TIMERD_ZERO : timer->after_ns);
    add_time(request, "at", timer->at_ns);
    add_time(request, "every", timer->every_ns);
    add_time(request, "until", timer->until_ns);
    add_time(request, "grace", timer->grace_ns);
    add_time(request, "jitter", timer->jitter_ns);
    add_time(request, "retain", timer->retain_ns);
    add_time(request, "lease", timer->lease_ns);
    add_time(request, "backoff", timer->backoff_ns);
    add_count(request, "times", timer->times);
    add_count(request, "attempts", timer->attempts);
    add_count(request, "priority", timer->priority);
    request_json(request, "paused", timer->paused ? "true" : NULL);
    add_count(request, "history", timer->history);
    request_string(request, "failure_queue", timer->failure_queue);
    add_time(request, "retry_jitter", timer->retry_jitter_ns);
    add_time(request, "rest", timer->rest_ns);
    add_time(request, "boot", timer->boot_ns);
    request_json(request, "wake", timer->wake ? "true" : NULL);
    request_json(request, "dry_run", timer->dry_run ? "true" : NULL);
    request_string(request, "key", timer->key);
    request_string(request, "follows", timer->follows);
    request_string(request, "rrule", timer->rrule);
    request_string(request, "runs_on", timer->runs_on);
    request_string(request, "description", timer->description);
    add_time(request, "start", timer->start_ns);
    add_time(request, "max_wait", timer->max_wait_ns);
    add_time(request, "max_age", timer->max_age_ns);
    add_time(request, "alert_every", timer->alert_every_ns);
    add_count(request, "alert_after", timer->alert_after);
    add_count(request, "overlap", timer->overlap);
    request_json(request, "alert_recovery", timer->alert_recovery ? "true" : NULL);
    request_json(request, "fixed_jitter", timer->fixed_jitter ? "true" : NULL);
    request_members(request, "more_json", timer->more_json);
}

int64_t timerd_set(struct timerd *timerd, const struct timerd_timer *timer, int64_t *id)
{
    if (id)
        *id = 0;
    struct timerd_timer copy = {0};
    const int checked = request_copy_struct(timerd, "timer", timer, FIRST_SIZE, &copy, sizeof copy);
    if (checked < 0)
        return checked;
    if (copy.payload && copy.payload_json)
        return STATUS_FAIL(timerd, TIMERD_INVALID_PARAMS, "payload",
                           "give payload or payload_json, not both");

    struct request request = request_start(timerd);
    add_params(&request, &copy);
    struct text result;
    const int64_t status = request_finish(&request, "timer.set", &result);
    if (!result.bytes)
        return status;
    if (id)
        scan_integer(scan_find(result, "id"), id);
    const struct text outcome = scan_find(result, "outcome");
    int64_t known = 0;
    while (known < (int64_t)COUNT_OF(outcomes) && !text_equal(outcome, text_of(outcomes[known])))
        known++;
    return known;
}
