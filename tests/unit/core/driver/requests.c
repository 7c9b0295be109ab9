#include "tests/unit/core/driver/requests.h"

#include <inttypes.h>

#include "daemon/core/requests/answer.h"
#include "daemon/core/requests/control.h"
#include "daemon/core/requests/edit.h"
#include "daemon/core/requests/flow.h"
#include "daemon/core/requests/set.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/core/requests/tick.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "proto/duration.h"
#include "proto/name.h"
#include "tests/unit/core/driver/driver.h"
#include "tests/unit/core/driver/transcript.h"

struct request {
    const struct words *words;
    struct text name;
    struct owner *owner;
    struct fault *fault;
};

static bool is(const struct request *request, const char *command)
{
    return strcmp(request->words->at[0], command) == 0;
}

static bool forecast_set(const struct request *request, const struct timer_spec *spec,
                         enum if_exists if_exists)
{
    static const char *const outcomes[] = {"created", "replaced", "updated", "kept"};
    struct forecast forecast;
    if (!set_forecast(request->owner, spec, if_exists, &forecast, request->fault))
        return false;
    say("would be %s, due in ", outcomes[forecast.outcome]);
    say_seconds(forecast.remaining);
    return true;
}

static bool set(const struct request *request)
{
    enum outcome outcome;
    const struct timer_spec spec = words_timer_spec(request->words);
    const int if_exists = words_choice(request->words, "if", if_exists_words, IF_EXISTS_REPLACE);
    if (words_have(request->words, "dry"))
        return forecast_set(request, &spec, (enum if_exists)if_exists);
    if (!set_timer(request->owner, &spec, (enum if_exists)if_exists, &outcome, request->fault))
        return false;
    if (outcome == OUTCOME_KEPT)
        say("kept");
    return true;
}

static bool edit_timer(const struct request *request)
{
    struct timer *timer = timer_find(driver.space, request->name, 0, request->fault);
    if (!timer)
        return false;
    struct timer_spec spec = timer_spec_of(timer);
    struct edit edit;
    words_change_spec(request->words, &spec);
    if (!edit_prepare(&edit, request->owner, timer, &spec, request->fault))
        return false;
    (words_have(request->words, "dry") ? edit_discard : edit_commit)(&edit);
    return true;
}

static bool abort_job(const struct request *request)
{
    bool had_job;
    if (!control_abort(driver.space, request->name, 0, &had_job, request->fault))
        return false;
    if (!had_job)
        say("count 0");
    return true;
}

static bool finish(const struct request *request, struct sweep *sweep)
{
    while (sweep_step(sweep))
        driver_take_events();
    if (sweep->was_refused)
        return unsaved_check_writable(driver.space, true, request->fault);
    say("count %" PRIu64, sweep->count);
    if (words_have(request->words, "totals"))
        say_more(" skipped %" PRIu64 " running %" PRIu64, sweep->resuming.skipped, sweep->running);
    return true;
}

static bool on_pattern(const struct request *request)
{
    struct sweep sweep;
    const enum sweep_action action = is(request, "cancel")   ? SWEEP_CANCEL
                                     : is(request, "hasten") ? SWEEP_RETRY
                                     : is(request, "pause")  ? SWEEP_PAUSE
                                                             : SWEEP_RESUME;
    sweep_begin_pattern(&sweep, driver.space, action, request->name);
    const int state = words_choice(request->words, "state", timer_state_words, -1);
    sweep_filter(&sweep, text_of(words_option(request->words, "queue")),
                 state < 0 ? 0 : 1U << state);
    sweep.resuming.drops_all = words_have(request->words, "skip");
    return finish(request, &sweep);
}

static bool on_timer(const struct request *request)
{
    if (pattern_has_wildcard(request->name))
        return on_pattern(request);
    const struct words *words = request->words;
    struct timer *timer = timer_find(driver.space, request->name,
                                     (uint64_t)words_integer(words, "id", 0), request->fault);
    if (!timer)
        return false;
    struct resuming resuming = {.drops_all = words_have(words, "skip")};
    if (is(request, "pause") || is(request, "resume"))
        return control_set_paused(timer, is(request, "pause"), &resuming, &(bool){false},
                                  request->fault);
    if (is(request, "hasten"))
        return control_retry(timer, &(bool){false}, request->fault);
    if (is(request, "restart"))
        return control_restart(timer, request->fault);
    if (is(request, "shift"))
        return control_shift(timer, word_duration(words->at[2]), request->fault);
    if (is(request, "trigger"))
        return control_trigger(timer, request->fault);
    if (is(request, "cancel"))
        control_cancel(timer);
    for (int i = 2; is(request, "get") && i < words->count; i++) {
        say_more("%s", i > 2 ? " " : "");
        say_field(timer, words->at[i]);
    }
    return true;
}

static bool on_group(const struct request *request)
{
    struct sweep sweep;
    const int lifetime = words_choice(request->words, "lifetime", lifetime_words, LIFETIME_DURABLE);
    if (is(request, "group.pause"))
        return sweep_begin_group_pause(&sweep, request->owner, request->name,
                                       (enum lifetime)lifetime, request->fault) &&
               finish(request, &sweep);
    if (is(request, "group.resume"))
        return sweep_begin_group_resume(&sweep, driver.space, request->name, request->fault) &&
               finish(request, &sweep);
    sweep_begin_group_delete(&sweep, driver.space, request->name);
    return finish(request, &sweep);
}

static bool get_group(const struct request *request)
{
    const struct group *group = table_find(&driver.space->groups, request->name);
    if (group && group_exists(group))
        say("%" PRIu32 " timers%s", group->count, group->paused ? ", paused" : "");
    return true;
}

static bool create_clock(const struct request *request)
{
    const struct clock_spec spec = words_clock_spec(request->words);
    return clock_create(request->owner, &spec, request->fault);
}

static bool tick_clock(const struct request *request, struct clock *clock)
{
    struct tick tick;
    struct fine_nanos delta;
    const int64_t frame = words_integer(request->words, "frame", NO_FRAME);
    if (!duration_parse_fine(text_of(request->words->at[2]), &delta, request->fault) ||
        !tick_begin(&tick, clock, delta, frame, request->fault))
        return false;
    while (tick_step(&tick))
        driver_take_events();
    if (tick.duplicate)
        say("duplicate");
    if (tick.skipped_frames > 0)
        say("%" PRId64 " frames skipped", tick.skipped_frames);
    return true;
}

static bool on_clock(const struct request *request)
{
    struct sweep sweep;
    struct clock *clock = clock_find(driver.space, request->name, "name", request->fault);
    if (!clock)
        return false;
    if (is(request, "tick"))
        return tick_clock(request, clock);
    if (is(request, "clock.scale"))
        return clock_set_scale(clock, word_duration(request->words->at[2]), request->fault);
    if (is(request, "clock.delete"))
        return sweep_begin_clock_delete(&sweep, clock, request->fault) && finish(request, &sweep);
    if (!is(request, "clock.get"))
        return clock_set_paused(clock, is(request, "clock.pause"), request->fault);
    say_seconds(clock_now(clock));
    if (clock->position.frame != NO_FRAME)
        say_more(" frame %" PRId64, clock->position.frame);
    return true;
}

static bool take(const struct request *request)
{
    const struct text label = text_of(words_option(request->words, "label"));
    const struct order order = {
        .prefetch = (uint32_t)words_integer(request->words, "prefetch", 1),
        .confirms = words_have(request->words, "confirm"),
        .host = text_of(words_option(request->words, "host")),
        .labels = &label,
        .label_count = label.bytes != NULL,
    };
    return worker_take(request->owner, request->name, &order, &(uint64_t){0}, request->fault);
}

static bool set_queue(const struct request *request)
{
    const struct words *words = request->words;
    const struct queue_settings settings = {
        .concurrency = (uint64_t)words_integer(words, "concurrency", 0),
        .rate = (uint64_t)words_integer(words, "rate", 0),
        .per = words_duration(words, "per", 0),
        .burst = (uint64_t)words_integer(words, "burst", 0),
        .key_concurrency = (uint64_t)words_integer(words, "each", 0),
    };
    if (is(request, "queue.pause"))
        return flow_pause(driver.space, request->name, words_duration(words, "for", NEVER),
                          request->fault);
    if (is(request, "queue.resume"))
        return flow_resume(driver.space, request->name, request->fault);
    return flow_set(driver.space, request->name, &settings, request->fault);
}

static bool get_queue(const struct request *request)
{
    const struct queue *queue = table_find(&driver.space->queues, request->name);
    if (queue && queue_exists(queue))
        say("%" PRIu64 " waiting, %" PRIu64 " assigned, %" PRIu64 " failed, %" PRIu32 " workers",
            queue_waiting(queue), queue->jobs_in[JOB_ASSIGNED], queue->jobs_in[JOB_FAILED],
            queue->workers);
    return true;
}

static void touch(const struct request *request, struct job *job)
{
    const struct text progress = text_of(words_option(request->words, "progress"));
    answer_touch(job, request->owner);
    if (progress.bytes && !job_set_progress(job, progress))
        say("progress dropped");
}

/* A job goes by the name of its timer, and by its seq if it is not the latest; or by its number. */
static bool on_job(const struct request *request)
{
    const uint64_t number = (uint64_t)words_integer(request->words, "job", 0);
    const uint64_t seq = (uint64_t)words_integer(request->words, "seq", 0);
    struct job *job =
        job_find(driver.space, number ? number : transcript_job(request->words->at[1], seq));
    const struct work_done result = {text_of(words_option(request->words, "result")),
                                     words_duration(request->words, "ran", 0)};
    const char *after = words_option(request->words, "after");
    if (!job)
        say("count 0");
    else if (is(request, "ack"))
        return answer_ack(job, result, request->fault);
    else if (is(request, "retry"))
        return answer_retry(job, after ? word_duration(after) : USUAL_BACKOFF, result,
                            request->fault);
    else if (is(request, "release"))
        answer_release(job, after ? word_duration(after) : 0);
    else if (is(request, "decline"))
        answer_skip(job);
    else if (is(request, "fail"))
        return answer_fail(job, result, request->fault);
    else
        touch(request, job);
    return true;
}

static const struct {
    const char *command;
    bool (*run)(const struct request *request);
} handlers[] = {
    {"set", set},
    {"edit", edit_timer},
    {"abort", abort_job},
    {"hasten", on_timer}, /* timer.retry, as "retry" is job.retry */
    {"fail", on_job},
    {"get", on_timer},
    {"cancel", on_timer},
    {"pause", on_timer},
    {"resume", on_timer},
    {"restart", on_timer},
    {"shift", on_timer},
    {"trigger", on_timer},
    {"group.pause", on_group},
    {"group.resume", on_group},
    {"group.delete", on_group},
    {"group.get", get_group},
    {"clock.create", create_clock},
    {"clock.get", on_clock},
    {"clock.pause", on_clock},
    {"clock.resume", on_clock},
    {"clock.scale", on_clock},
    {"clock.delete", on_clock},
    {"tick", on_clock},
    {"take", take},
    {"queue.get", get_queue},
    {"queue.set", set_queue},
    {"queue.pause", set_queue},
    {"queue.resume", set_queue},
    {"decline", on_job},
    {"ack", on_job},
    {"retry", on_job},
    {"release", on_job},
    {"touch", on_job},
};

bool request_run(const struct words *words, struct fault *fault)
{
    const struct request request = {words, text_of(words->at[1]),
                                    driver.owners[words_integer(words, "as", 0)], fault};
    owner_note_request(request.owner);
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (is(&request, handlers[i].command))
            return handlers[i].run(&request);
    test_fail("there is no command %s", words->at[0]);
}
