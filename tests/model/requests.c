#include <inttypes.h>
#include <stdio.h>

#include "daemon/core/control.h"
#include "daemon/core/owner.h"
#include "daemon/core/queue.h"
#include "daemon/core/set.h"
#include "tests/model/moves.h"

static int64_t maybe(int odds, int64_t value)
{
    return one_in(odds) ? value : NONE;
}

static void pick_schedule(struct params *params)
{
    const bool is_realtime = params->clock == REALTIME;
    const bool is_manual = params->clock != NONE && naive.clocks[params->clock].manual;
    params->after = params->at = params->every = params->cron = NONE;
    if (is_realtime && one_in(3))
        params->cron = (1 + pick(5)) * MINUTE;
    else if (is_realtime && one_in(2))
        params->at = plausible_wall() + pick_time(30) - MINUTE;
    else
        params->after = one_in(3) ? NONE : pick_time(one_in(3) ? 1 : 20);

    const bool has_start = params->after != NONE || params->at != NONE;
    if (params->cron == NONE && (has_start ? one_in(2) : !one_in(30)))
        params->every = one_in(is_manual ? 2 : 60) ? 0 : 30 * SECOND + pick_time(20);
    const bool repeats = params->every != NONE || params->cron != NONE;
    params->times = maybe(repeats ? 3 : 30, 1 + pick(6));
    params->until = maybe(is_realtime ? 4 : 100, plausible_wall() + pick_time(90));
}

static struct params pick_params(void)
{
    struct params params = {.clock = one_in(4) ? REALTIME : pick(CLOCKS + 1) - 1};
    if (params.clock >= FIRST_OWN_CLOCK && !naive.clocks[params.clock].exists)
        params.clock = FIRST_OWN_CLOCK + pick(CLOCKS - FIRST_OWN_CLOCK);
    pick_schedule(&params);
    if (params.clock == REALTIME && one_in(3))
        params.clock = NONE;
    params.missed = pick(3);
    params.grace = params.missed == SKIP ? pick_time(6) : SECOND;
    params.jitter = one_in(5) ? pick_time(20) : 0;
    params.priority = one_in(3) ? pick(3) - 1 : 0;
    params.payload = maybe(3, pick(3));
    params.lifetime = maybe(3, pick(3));
    params.retain = one_in(4) ? pick_time(20) : 0;
    params.queue = maybe(3, pick(QUEUES));
    if (params.queue != NONE) {
        params.lease = 10 * SECOND + pick_time(20);
        params.backoff = pick_time(2);
        params.attempts = pick(4);
    }
    return params;
}

static struct timer_spec spec_of(const struct params *params, struct calendar *calendar)
{
    static const char *const crons[] = {"* * * * *", "*/2 * * * *", "*/3 * * * *", "*/4 * * * *",
                                        "*/5 * * * *"};
    struct timer_spec spec = timer_spec_defaults;
    struct fault fault;
    spec.clock = text_of(params->clock == NONE ? NULL : clock_names[params->clock]);
    spec.payload = digit_text(params->payload);
    spec.start = params->at != NONE ? START_AT : params->after != NONE ? START_AFTER : START_EVERY;
    spec.first = nanos_max(0, nanos_max(params->at, params->after));
    if (params->cron != NONE) {
        spec.start = START_CRON;
        spec.expression = text_of(crons[params->cron / MINUTE - 1]);
        spec.calendar = calendar;
        spec.zone = zones_get(driver.zones, TEXT("UTC"), &fault);
        calendar_parse_cron(spec.expression, calendar, &fault);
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
    if (params->queue != NONE) {
        spec.queue = text_of(queue_names[params->queue]);
        spec.job = (struct job_terms){params->lease, params->backoff, (uint64_t)params->attempts};
    }
    return spec;
}

void move_set(void)
{
    const int name = pick(NAMES);
    const int owner = pick(CONNECTIONS);
    const int if_exists = one_in(3) ? UPDATE : pick(ERROR + 1);
    const bool is_repeat = naive.timers[name].id && if_exists == ENSURE && !one_in(4);
    struct params params = is_repeat ? naive.timers[name].params : pick_params();
    if (is_repeat && one_in(3))
        params.payload = pick(3);
    if (if_exists == UPDATE && one_in(8))
        params.every = 0;

    struct calendar calendar;
    struct timer_spec spec = spec_of(&params, &calendar);
    spec.name = text_of(timer_names[name]);
    spec.paused = one_in(10);
    note_step("set %s, %s: clock %" PRId64 ", start %d, first %" PRId64 ", every %" PRId64
              ", missed %d, jitter %" PRId64 ", queue %" PRId64,
              timer_names[name], if_exists_words[if_exists], params.clock, spec.start, spec.first,
              params.every, spec.missed, params.jitter, params.queue);
    enum outcome outcome;
    struct fault fault;
    const struct timer *timer =
        set_timer(driver.owners[owner], &spec, (enum if_exists)if_exists, &outcome, &fault);
    naive.next_id = timer ? (int64_t)timer_id(timer) : 1;
    naive.next_dice = timer ? timer_details(timer)->jitter_seed : 0;
    compare(timer && outcome == OUTCOME_KEPT ? KEPT : answer_of(timer, &fault),
            naive_set(&naive, owner, name, params, spec.paused, if_exists));
}

static enum answer set_paused(struct timer *timer, bool paused)
{
    bool changed;
    struct fault fault;
    if (!control_set_paused(timer, paused, &changed, &fault))
        return answer_of(false, &fault);
    return changed ? OK : NO_CHANGE;
}

void move_control(void)
{
    static const char *const methods[] = {"cancel",  "pause",   "resume", "resume", "resume",
                                          "restart", "trigger", "shift",  "shift"};
    const int name = pick(NAMES);
    const char *method = methods[pick(COUNT_OF(methods))];
    const nanos by = pick_time(40) - 200 * SECOND;
    struct fault fault;
    struct timer *timer = timer_find(driver.space, text_of(timer_names[name]), 0, &fault);
    note_step("%s %s (%" PRId64 ")", method, timer_names[name], by);
    if (!timer || strcmp(method, "cancel") == 0) {
        if (timer)
            timer_cancel(timer);
        compare(answer_of(timer, &fault), naive_cancel(&naive, name));
    } else if (strcmp(method, "restart") == 0) {
        compare(answer_of(control_restart(timer, &fault), &fault),
                naive_restart_timer(&naive, name));
    } else if (strcmp(method, "trigger") == 0) {
        compare(answer_of(control_trigger(timer, &fault), &fault), naive_trigger(&naive, name));
    } else if (strcmp(method, "shift") == 0) {
        compare(answer_of(control_shift(timer, by, &fault), &fault), naive_shift(&naive, name, by));
    } else {
        const bool paused = strcmp(method, "pause") == 0;
        compare(set_paused(timer, paused), naive_pause(&naive, name, paused));
    }
}

static int64_t pick_scale(void)
{
    static const int64_t scales[] = {SCALE_ONE, SCALE_ONE,     SCALE_ONE / 2,
                                     SCALE_MIN, 3 * SCALE_ONE, SCALE_ONE / 3};
    return scales[pick(COUNT_OF(scales))];
}

void move_create_clock(void)
{
    const int number = FIRST_OWN_CLOCK - 1 + pick(CLOCKS - FIRST_OWN_CLOCK + 1);
    /* The core frees such a name at once, and the model has room for only one clock of a name. */
    if (naive.clocks[number].deleted && naive.clocks[number].lifetime != DURABLE)
        return;
    struct naive_clock clock = {.manual = number % 2 == 1 ? !one_in(5) : one_in(5)};
    clock.paused = one_in(8);
    clock.scale = pick_scale();
    clock.lifetime = one_in(2) ? DURABLE : pick(3);
    clock.owner = pick(CONNECTIONS);
    const struct clock_spec spec = {text_of(clock_names[number]), clock.manual, clock.paused,
                                    clock.scale, (enum lifetime)clock.lifetime};
    struct fault fault;
    note_step("create %s, manual %d", clock_names[number], clock.manual);
    compare(answer_of(clock_create(driver.owners[clock.owner], &spec, &fault), &fault),
            naive_create_clock(&naive, number, clock));
}

struct clock *find_own_clock(int number, enum answer *answer)
{
    struct fault fault;
    struct clock *clock = clock_find(driver.space, text_of(clock_names[number]), "name", &fault);
    *answer = answer_of(clock && clock_check_own(clock, &fault), &fault);
    return *answer == OK ? clock : NULL;
}

void move_pace_clock(void)
{
    const int number = pick(CLOCKS);
    enum answer answer;
    struct fault fault;
    struct clock *clock = find_own_clock(number, &answer);
    struct naive_clock *model = &naive.clocks[number];
    if (clock && one_in(3)) {
        model->scale = pick_scale();
        answer = answer_of(clock_set_scale(clock, model->scale, &fault), &fault);
    } else if (clock) {
        model->paused = one_in(3);
        answer = answer_of(clock_set_paused(clock, model->paused, &fault), &fault);
    }
    note_step("pace %s: scale %" PRId64 ", paused %d", clock_names[number], model->scale,
              model->paused);
    compare(answer, naive_check_clock(&naive, number));
}

void move_take(void)
{
    const int connection = pick(CONNECTIONS);
    const int queue = pick(QUEUES);
    const int prefetch = pick(3);
    uint64_t waiting;
    struct fault fault;
    naive.congested[connection] = one_in(6);
    naive.prefetch[connection][queue] = prefetch;
    note_step("%d takes %d of q%d, congested %d", connection, prefetch, queue,
              naive.congested[connection]);
    owner_set_congested(driver.owners[connection], naive.congested[connection]);
    compare(answer_of(queue_take(driver.owners[connection], text_of(queue_names[queue]),
                                 (uint32_t)prefetch, &waiting, &fault),
                      &fault),
            OK);
}

void move_report(void)
{
    const int64_t number = observed_job((uint64_t)pick(one_in(2) ? 2 : 8));
    const int64_t result = maybe(2, pick(10));
    const int64_t after = maybe(3, pick_time(3));
    const int method = pick(6);
    struct job *job = job_find(driver.space, (uint64_t)number);
    struct fault fault;
    note_step("report %d on job %" PRId64, method, number);
    if (!job || method == 0) {
        if (job)
            job_touch(job);
        compare(job ? OK : NO_CHANGE, naive_touch(&naive, number));
    } else if (method == 1) {
        job_release(job);
        compare(OK, naive_release(&naive, number));
    } else if (method <= 3) {
        compare(answer_of(job_retry(job, after, digit_text(result), &fault), &fault),
                naive_report(&naive, number, RETRIED, after, result));
    } else {
        compare(answer_of(job_ack(job, digit_text(result), &fault), &fault),
                naive_report(&naive, number, ACKED, NONE, result));
    }
}
