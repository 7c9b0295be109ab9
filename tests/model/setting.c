#include <inttypes.h>

#include "daemon/core/requests/edit.h"
#include "daemon/core/requests/set.h"
#include "daemon/core/state/owner.h"
#include "tests/model/moves.h"
#include "tests/unit/core/driver/words.h"

static void pick_head(struct params *params)
{
    params->follows = pick(OWN_NAMES);
    params->after = maybe(3, pick_time(9));
    params->times = maybe(4, 1 + pick(6));
    params->until = NONE;
}

static void pick_schedule(struct params *params)
{
    const bool is_realtime = params->clock == REALTIME;
    const bool is_manual = params->clock != NONE && naive.clocks[params->clock].manual;
    params->after = params->at = params->every = params->cron = params->boot = params->rest = NONE;
    params->start = params->max_wait = params->follows = NONE;
    if (one_in(7)) {
        pick_head(params);
        return;
    }
    if (!is_realtime && one_in(params->clock <= MONOTONIC ? 6 : 60))
        params->boot = (one_in(2) ? HOUR : 0) + pick_time(60);
    else if (is_realtime && one_in(3))
        params->cron = (1 + pick(5)) * MINUTE;
    else if (is_realtime && one_in(2))
        params->at = plausible_wall() + pick_time(30) - MINUTE;
    else
        params->after = one_in(3) ? NONE : pick_time(one_in(3) ? 1 : 20);

    const bool has_start = params->after != NONE || params->at != NONE;
    const bool is_whole = params->cron != NONE || (params->boot != NONE && one_in(2));
    if (!is_whole && one_in(params->queue == NONE ? 100 : 3))
        params->rest = 10 * SECOND + pick_time(20);
    else if (!is_whole && (has_start ? one_in(2) : !one_in(30)))
        params->every =
            one_in(is_manual && params->boot == NONE ? 2 : 60) ? 0 : 30 * SECOND + pick_time(20);
    const bool repeats = params->every != NONE || params->rest != NONE || is_whole;
    params->times = maybe(repeats ? 3 : 30, 1 + pick(6));
    params->until = maybe(is_realtime ? 4 : 100, plausible_wall() + pick_time(90));
    params->start =
        maybe(is_realtime && !has_start ? 3 : 100, plausible_wall() + pick_time(40) - 100 * SECOND);
    params->max_wait = maybe(has_start ? 5 : 100, 10 * SECOND + pick_time(20));
}

static void pick_terms(struct params *params)
{
    params->missed = pick(3);
    params->grace = params->missed == SKIP && !one_in(4) ? pick_time(6) : NONE;
    params->jitter = one_in(5) ? pick_time(20) : 0;
    params->fixed_jitter = params->jitter > 0 && one_in(4);
    params->priority = one_in(3) ? pick(3) - 1 : 0;
    params->payload = maybe(3, pick(3));
    params->retain = one_in(4) ? pick_time(20) : 0;
    params->wake = one_in(params->clock <= BOOTTIME || params->clock == REALTIME ? 6 : 60);
}

static void pick_job(struct params *params, int name, int64_t queue)
{
    const bool has_queue = queue != NONE;
    params->queue = queue;
    params->lease = has_queue ? 10 * SECOND + pick_time(20) : 0;
    params->backoff = has_queue ? pick_time(2) : 0;
    params->attempts = has_queue ? pick(4) : 0;
    params->retry_jitter = has_queue && one_in(3) ? pick_time(3) : 0;
    params->history = has_queue ? pick(MOST_RUNS + 2) - 1 : NONE;
    params->failure_queue = has_queue && name >= OWN_NAMES - REPORTS ? pick(QUEUES + 1) - 1 : NONE;
    params->key = has_queue ? maybe(2, pick(2)) : NONE;
    params->max_age = has_queue && (name == WATCHED || params->failure_queue == NONE)
                          ? maybe(3, MINUTE + pick_time(60))
                          : NONE;
    /* It always has an alert setting, since failures are counted only while there is one. */
    if (name == WATCHED) {
        params->failure_queue = pick(QUEUES);
        params->alert_recovery = true;
        params->alert_after = 1 + pick(2);
        params->alert_every = one_in(3) ? pick_time(30) : 0;
    }
}

static int64_t pick_queue(int name)
{
    return name == WATCHED || (name >= OWN_NAMES - REPORTS && !one_in(4)) ? pick(QUEUES)
                                                                          : maybe(2, pick(QUEUES));
}

static struct params pick_params(int name)
{
    struct params params = no_params;
    params.clock = one_in(4) ? REALTIME : pick(CLOCKS + 1) - 1;
    if (params.clock >= FIRST_OWN_CLOCK && !naive.clocks[params.clock].exists)
        params.clock = FIRST_OWN_CLOCK + pick(CLOCKS - FIRST_OWN_CLOCK);
    pick_job(&params, name, pick_queue(name));
    pick_schedule(&params);
    pick_terms(&params);
    if (params.clock == REALTIME && one_in(3))
        params.clock = NONE;
    params.lifetime = maybe(3, pick(3));
    return params;
}

static struct timer_spec spec_of(const struct params *params)
{
    static const char *const crons[] = {"* * * * *", "*/2 * * * *", "*/3 * * * *", "*/4 * * * *",
                                        "*/5 * * * *"};
    struct timer_spec spec = timer_spec_defaults;
    struct fault fault;
    spec.clock = text_of(params->clock == NONE ? NULL : clock_names[params->clock]);
    spec.payload = digit_text(params->payload);
    spec.start = params->at != NONE ? START_AT : params->after != NONE ? START_AFTER : START_EVERY;
    spec.first = nanos_max(0, nanos_max(params->at, params->after));
    if (params->boot != NONE) {
        spec.start = START_BOOT;
        spec.first = params->boot;
    }
    if (params->cron != NONE) {
        spec.start = START_CRON;
        spec.expression = text_of(crons[params->cron / MINUTE - 1]);
        spec.zone = zones_get(driver.zones, TEXT("UTC"), &fault);
        words_parse_dates(&spec);
    }
    spec.terms = (struct terms){params->every,
                                (uint64_t)nanos_max(0, params->times),
                                params->until == NONE ? NEVER : params->until,
                                params->grace,
                                params->jitter,
                                params->retain};
    spec.missed = (enum missed)params->missed;
    spec.lifetime = params->lifetime == NONE ? LIFETIME_DEFAULT : (enum lifetime)params->lifetime;
    spec.priority = (int8_t)params->priority;
    spec.wake = params->wake;
    spec.rare.start = params->start;
    spec.rare.max_wait = params->max_wait;
    spec.rare.fixed_jitter = (uint64_t)params->fixed_jitter;
    spec.rare.texts.follows =
        text_of(params->follows == NONE ? NULL : timer_names[params->follows]);
    spec.job.rest = params->rest;
    if (params->queue != NONE) {
        spec.queue = text_of(queue_names[params->queue]);
        spec.job.lease = params->lease;
        spec.job.backoff = params->backoff;
        spec.job.attempts = (uint64_t)params->attempts;
        spec.job.retry_jitter = params->retry_jitter;
        spec.key = digit_text(params->key);
        spec.job.max_age = params->max_age;
        spec.job.alert_after = (uint64_t)params->alert_after;
        spec.job.alert_every = params->alert_every;
        spec.job.alert_recovery = (uint64_t)params->alert_recovery;
    }
    if (params->history != NONE) {
        spec.job.history = (uint64_t)params->history;
        spec.given |= PARAM_BIT(HISTORY);
    }
    if (params->failure_queue != NONE)
        spec.failure_queue = text_of(queue_names[params->failure_queue]);
    return spec;
}

static void note_params(const char *request, int name, const struct params *params)
{
    note_step("%s %s: clock %" PRId64 ", after %" PRId64 ", at %" PRId64 ", every %" PRId64
              ", cron %" PRId64 ", boot %" PRId64 ", rest %" PRId64 ", times %" PRId64
              ", missed %" PRId64 ", jitter %" PRId64 ", queue %" PRId64 ", grace %" PRId64
              ", start %" PRId64 ", follows %" PRId64 ", max_wait %" PRId64 ", until %" PRId64,
              request, timer_names[name], params->clock, params->after, params->at, params->every,
              params->cron, params->boot, params->rest, params->times, params->missed,
              params->jitter, params->queue, params->grace, params->start, params->follows,
              params->max_wait, params->until);
}

void move_set(void)
{
    const int name = pick(OWN_NAMES);
    const int owner = pick(CONNECTIONS);
    const int if_exists = one_in(3) ? UPDATE : pick(THROTTLE + 1);
    const bool is_repeat = naive.timers[name].id && if_exists == ENSURE && !one_in(4);
    struct params params = is_repeat ? naive.timers[name].params : pick_params(name);
    if (is_repeat && one_in(3))
        params.payload = pick(3);
    if (is_repeat && params.queue != NONE && one_in(3))
        params.history = pick(MOST_RUNS + 2) - 1;
    if (if_exists == UPDATE && params.rest == NONE && one_in(8))
        params.every = 0;

    struct timer_spec spec = spec_of(&params);
    spec.name = text_of(timer_names[name]);
    spec.paused = one_in(10);
    note_params(if_exists_words[if_exists], name, &params);
    driver.owners[owner]->wake_refusal = NULL;
    struct fault fault;
    struct forecast forecast;
    const bool would_succeed =
        set_forecast(driver.owners[owner], &spec, (enum if_exists)if_exists, &forecast, &fault);
    /* A dry run changes nothing. */
    compare(OK, OK);

    enum outcome outcome;
    const struct timer *timer =
        set_timer(driver.owners[owner], &spec, (enum if_exists)if_exists, &outcome, &fault);
    if (would_succeed != (timer != NULL) || (timer && forecast.outcome != outcome))
        disagree("a dry run foretold another outcome");
    naive.next_id = timer ? (int64_t)timer_id(timer) : 1;
    naive.next_dice = timer ? timer_annex(timer)->jitter_seed : 0;
    compare(timer && outcome == OUTCOME_KEPT ? KEPT : answer_of(timer, &fault),
            naive_set(&naive, owner, name, params, spec.paused, if_exists));
}

static struct params pick_changes(int name)
{
    struct params params = naive.timers[name].params;
    const int64_t clock = params.clock;
    if (one_in(2))
        pick_job(&params, name, one_in(3) ? pick_queue(name) : params.queue);
    if (one_in(3))
        pick_terms(&params);
    if (one_in(3)) {
        params.clock = one_in(4) ? REALTIME : one_in(4) ? BOOTTIME : clock;
        pick_schedule(&params);
        params.clock = clock;
    } else if (params.cron == NONE && params.boot == NONE && one_in(2)) {
        params.rest = maybe(3, 10 * SECOND + pick_time(20));
        params.every = params.rest == NONE && !one_in(4) ? 30 * SECOND + pick_time(20) : NONE;
    } else if (one_in(3)) {
        params.times = maybe(2, 1 + pick(9));
        params.until = maybe(clock == REALTIME ? 2 : 100, plausible_wall() + pick_time(90));
    }
    return params;
}

void move_edit(void)
{
    const int name = pick(OWN_NAMES);
    struct fault fault;
    struct timer *timer = timer_find(driver.space, text_of(timer_names[name]), 0, &fault);
    if (!timer)
        return;
    const struct params params = pick_changes(name);
    struct timer_spec spec = spec_of(&params);
    spec.name = text_of(timer_names[name]);
    spec.paused = timer->paused;
    note_params("edit", name, &params);

    driver.owners[0]->wake_refusal = NULL;
    struct edit edit;
    const bool is_valid = edit_prepare(&edit, driver.owners[0], timer, &spec, &fault);
    if (is_valid && one_in(5)) {
        note_step("as a dry run");
        edit_discard(&edit);
        compare(OK, OK);
        return;
    }
    if (is_valid) {
        naive.next_dice = timer_annex(edit.draft)->jitter_seed;
        edit_commit(&edit);
    }
    compare(answer_of(is_valid, &fault), naive_edit(&naive, name, params));
}
