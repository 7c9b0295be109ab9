/* Clocks, and what restarts and the wall clock do to timers. */
#include <string.h>

#include "tests/model/naive/parts.h"

#define YEAR_2000 (946684800 * BILLION)

void move_clock(struct naive *naive, int clock, int64_t now)
{
    const int64_t passed = now - naive->clocks[clock].now;
    naive->clocks[clock].now = now;
    for (int name = 0; name < NAMES; name++) {
        struct naive_timer *timer = &naive->timers[name];
        if (timer->id && timer->params.clock == clock && clock != REALTIME && is_stopped(timer) &&
            timer->params.boot == NONE && timer->due != FOREVER) {
            timer->since += passed;
            timer->planned += passed;
            timer->due += passed;
        }
    }
}

static bool is_set(const struct naive *naive, struct machine machine)
{
    return machine.wall >= YEAR_2000 &&
           !(machine.uptime < 10 * MINUTES && machine.wall < naive->saved_wall);
}

/* Long multiplication, with digits of a billion. What is less than a billionth is dropped. */
static void add_scaled(struct naive_clock *clock, int64_t whole, int64_t billionths)
{
    const int64_t time[] = {billionths, whole % BILLION, whole / BILLION};
    const int64_t scale[] = {clock->scale % BILLION, clock->scale / BILLION};
    int64_t sum[] = {0, clock->exact_billionths, clock->exact_whole, 0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 2; j++)
            sum[i + j] += time[i] * scale[j];
    sum[1] += sum[0] / BILLION;
    clock->exact_billionths = sum[1] % BILLION;
    clock->exact_whole = sum[1] / BILLION + sum[2] + sum[3] * BILLION;
}

static void pass_time(struct naive *naive, int64_t time, int64_t awake, struct machine machine)
{
    for (int i = 0; i < 2 * NAMES; i++) {
        struct naive_timer *timer = i < NAMES ? &naive->timers[i] : &naive->withdrawn[i - NAMES];
        if (!timer->job.is_open)
            continue;
        const int hold = hold_of(naive, timer);
        timer->job.grace_left -= hold ? 0 : time;
        timer->job.open_for += hold == BY_PAUSE || is_stopped(timer) ? 0 : awake;
    }
    naive->machine = machine;
    naive->wall_is_set = is_set(naive, machine);
    move_clock(naive, BOOTTIME, naive->clocks[BOOTTIME].now + time);
    move_clock(naive, MONOTONIC, naive->clocks[MONOTONIC].now + awake);
    move_clock(naive, REALTIME, machine.wall);
    for (int number = FIRST_OWN_CLOCK; number < CLOCKS; number++) {
        struct naive_clock *clock = &naive->clocks[number];
        if (clock->exists && !clock->manual && !clock->paused) {
            add_scaled(clock, time, 0);
            move_clock(naive, number, clock->exact_whole);
        }
    }
}

static int64_t plan_afresh(const struct naive_timer *timer, int64_t now)
{
    return timer->params.cron != NONE ? plan_after(&timer->params, now)
                                      : now + timer->planned - timer->since;
}

static void go_on_from(struct naive_timer *timer, int64_t now)
{
    const struct params *params = &timer->params;
    int64_t planned = timer->planned;
    int64_t since = now;
    if (timer->begun && params->every != NONE) {
        while (planned - params->every > now)
            planned -= params->every;
        since = planned - params->every;
    } else if (params->at == NONE || timer->begun) {
        planned = plan_afresh(timer, now);
    }
    if ((params->rest != NONE && planned != timer->planned) ||
        most(planned, params->start) != timer->planned)
        aim(timer, since, planned);
}

static bool awaits_start(const struct naive_timer *timer)
{
    return !timer->begun && timer->params.cron == NONE && timer->params.start != NONE;
}

static void start_afresh(const struct naive *naive, struct naive_timer *timer)
{
    struct naive_timer fresh = *timer;
    aim_first(naive, &fresh);
    if (timer->undated || timer->params.rest != NONE || fresh.planned != timer->planned)
        *timer = fresh;
}

static void follow_wall(struct naive *naive)
{
    if (!naive->wall_is_set)
        return;
    const int64_t now = naive->machine.wall;
    const int64_t lead = now - naive->clocks[BOOTTIME].now;
    const bool is_far_back = lead < naive->trusted_lead - 180 * MINUTES;
    naive->trusted_lead = lead;
    for (int name = 0; name < NAMES; name++) {
        struct naive_timer *timer = &naive->timers[name];
        if (timer->id && timer->params.clock == REALTIME && is_far_back) {
            /* What had come stays due. */
            struct came *kept = change_kept(timer);
            for (int i = 0; i < timer->kept_count; i++)
                kept[i].due = least(kept[i].due, now);
        }
        if (!timer->id || timer->params.clock != REALTIME || timer->exhausted ||
            timer->due == FOREVER)
            continue;
        if (awaits_start(timer) && (timer->undated || (is_far_back && timer->planned > now)))
            start_afresh(naive, timer);
        else if (timer->undated)
            aim(timer, now, plan_afresh(timer, now));
        else if (is_far_back && repeats(&timer->params) && timer->planned > now)
            go_on_from(timer, now);
        timer->undated = false;
        reschedule(naive, name);
    }
}

void naive_start(struct naive *naive, struct machine machine)
{
    *naive = (struct naive){.started_at = machine.uptime, .stopped_at = {machine.uptime}};
    forget_all_kept();
    for (int clock = 0; clock < FIRST_OWN_CLOCK; clock++)
        naive->clocks[clock] = (struct naive_clock){
            .exists = true, .lifetime = DURABLE, .owner = NONE, .scale = BILLION, .frame = NONE};
    naive_read_clocks(naive, machine);
}

void naive_read_clocks(struct naive *naive, struct machine machine)
{
    pass_time(naive, machine.uptime - naive->machine.uptime, machine.awake - naive->machine.awake,
              machine);
    follow_wall(naive);
}

void naive_stall(struct naive *naive, int64_t time)
{
    for (int i = 0; i < 2 * NAMES; i++) {
        struct naive_job *job =
            i < NAMES ? &naive->timers[i].job : &naive->withdrawn[i - NAMES].job;
        job->lease_end += time;
        job->not_before += job->not_before > 0 ? time : 0;
        job->was_stalled |= job->not_before > 0;
    }
}

void naive_save(struct naive *naive)
{
    if (naive->wall_is_set)
        naive->saved_wall = naive->machine.wall;
}

static void forget_worker(const struct naive *naive, struct naive_timer *timer)
{
    timer->awaits_next_tick = false;
    timer->job.worker = NONE;
    timer->job.progress = NONE;
    timer->job.is_inherited = true;
    start_lease(naive, timer);
    timer->job.may_be_unnoticed = timer->job.not_before > 0;
}

static void pass_downtime(struct naive *naive, struct machine machine, bool rebooted)
{
    const struct machine before = naive->machine;
    const bool knows_downtime = naive->wall_is_set && is_set(naive, machine);
    naive->trusted_lead = naive->saved_wall - naive->clocks[BOOTTIME].now;
    for (int clock = 0; clock < FIRST_OWN_CLOCK; clock++)
        naive->stopped_at[clock] = naive->clocks[clock].now;
    if (rebooted)
        pass_time(naive, knows_downtime ? most(0, machine.wall - before.wall) : 0, 0, machine);
    else
        pass_time(naive, machine.uptime - before.uptime, machine.awake - before.awake, machine);
}

/* What came in the last boot behind a job or in a pause is kept. */
static void follow_boot(const struct naive *naive, struct naive_timer *timer)
{
    keep_from_pause(naive, timer, naive->stopped_at[timer->params.clock]);
    if (timer->job.is_open && !is_stopped(timer))
        keep_until(naive, timer, naive->stopped_at[timer->params.clock]);
    timer->begun &= timer->params.rest == NONE;
    if (!timer->exhausted)
        aim_at_boot(naive, timer);
}

/* The scheduler's picks, as far as they are within what it may pick. */
static void accept_picks(const struct naive *naive, int name, struct naive_timer *timer)
{
    struct naive_job *job = &timer->job;
    const int64_t now = now_of(naive, timer);
    const int64_t put_off = now + naive->next_put_off[name];
    const bool may_spread =
        deadline_of(timer) < now && put_off >= now && put_off < now + timer->params.jitter;
    timer->put_off_to = may_spread ? put_off : 0;
    if (job->was_stalled &&
        job->not_before > naive->clocks[MONOTONIC].now + naive->next_waits[name])
        job->not_before = naive->clocks[MONOTONIC].now + naive->next_waits[name];
    if (has_grace(timer) && naive->queues[timer->params.queue].was_steered)
        job->grace_left =
            most(job->grace_left, least(naive->next_graces[name], grace_of(&timer->params) + 1));
}

void naive_follow_put_off(struct naive *naive)
{
    for (int name = 0; name < NAMES; name++)
        if (naive->next_put_off[name] == NONE)
            naive->timers[name].put_off_to = 0;
}

static void start_again(struct naive *naive, bool rebooted)
{
    naive->started_at = naive->clocks[BOOTTIME].now;
    memset(naive->has_confirmed, 0, sizeof naive->has_confirmed);
    memset(naive->sweeps, 0, sizeof naive->sweeps);
    memset(naive->prefetch, 0, sizeof naive->prefetch);
    memset(naive->congested, 0, sizeof naive->congested);
    memset(naive->silent, 0, sizeof naive->silent);
    naive->no_alarm_before = 0;
    for (struct naive_clock *clock = naive->clocks; clock < naive->clocks + CLOCKS; clock++)
        clock->ticking = clock->deleted = false;
    for (int name = 0; name < NAMES; name++) {
        struct naive_timer *timer = &naive->timers[name];
        forget_worker(naive, timer);
        forget_worker(naive, &naive->withdrawn[name]);
        if (timer->id && (timer->params.queue == NONE || !timer->group_paused))
            set_flags(naive, name, timer->paused, group_is_paused(naive, name), false);
        if (rebooted && timer->id && timer->params.boot != NONE && !timer->exhausted)
            follow_boot(naive, timer);
    }
    for (int name = 0; name < NAMES; name++)
        if (naive->timers[name].id)
            set_flags(naive, name, naive->timers[name].paused, group_is_paused(naive, name), false);
    for (int name = 0; name < NAMES; name++)
        if (naive->timers[name].id)
            accept_picks(naive, name, &naive->timers[name]);
    /* Nobody is connected yet to hear of that. */
    memset(naive->news, 0, sizeof naive->news);
    follow_wall(naive);
}

static void keep_if_durable(struct naive *naive, int name, struct naive_timer *timer)
{
    if (timer->params.lifetime == DURABLE)
        return;
    struct naive_timer slot = {.id = naive->next_slots[name],
                               .params = no_params,
                               .is_discarded = true,
                               .job = timer->job};
    slot.params.lifetime = DURABLE;
    slot.params.queue = timer->params.queue;
    slot.params.lease = timer->params.lease;
    *timer = (struct naive_timer){0};
    if (slot.job.is_assigned && slot.job.has_slot)
        naive->withdrawn[name] = slot;
}

void naive_restart(struct naive *naive, struct machine machine, bool rebooted)
{
    for (int name = 0; name < NAMES; name++) {
        keep_if_durable(naive, name, &naive->withdrawn[name]);
        keep_if_durable(naive, name, &naive->timers[name]);
    }
    pass_downtime(naive, machine, rebooted);
    for (struct naive_clock *clock = naive->clocks; clock < naive->clocks + CLOCKS; clock++)
        clock->exists = clock->exists && clock->lifetime == DURABLE;
    for (struct naive_group *group = naive->groups; group < naive->groups + GROUPS; group++)
        group->paused = group->paused && group->lifetime == DURABLE;
    start_again(naive, rebooted);
}

static void hand_to_importer(int *owner)
{
    if (*owner != NONE)
        *owner = IMPORTER;
}

void naive_transfer(struct naive *naive, struct machine machine, bool rebooted,
                    const struct timer_facts *renumbered)
{
    naive_save(naive);
    pass_downtime(naive, machine, rebooted);
    memset(naive->withdrawn, 0, sizeof naive->withdrawn);
    /* The runs that held a job are not exported, so its grace has gone on since. */
    for (struct naive_timer *timer = naive->timers; timer < naive->timers + NAMES; timer++)
        timer->job.grace_left = timer->job.was_held ? -FOREVER / 2 : timer->job.grace_left;
    for (struct naive_clock *clock = naive->clocks; clock < naive->clocks + CLOCKS; clock++)
        hand_to_importer(&clock->owner);
    for (struct naive_group *group = naive->groups; group < naive->groups + GROUPS; group++)
        group->holders = 1U << IMPORTER;
    /* The new daemon has known no downtime. */
    for (int clock = 0; clock < FIRST_OWN_CLOCK; clock++)
        naive->stopped_at[clock] = naive->clocks[clock].now;
    start_again(naive, rebooted);
    for (int name = 0; name < NAMES; name++) {
        struct naive_timer *timer = &naive->timers[name];
        hand_to_importer(&timer->owner);
        if (timer->id && renumbered[name].id)
            timer->id = renumbered[name].id;
        if (timer->job.is_open && naive->queues[timer->params.queue].paused)
            timer->job.open_for = renumbered[name].open_for;
        if (timer->job.is_assigned && timer->job.is_aborted) {
            timer->job.number = renumbered[name].job;
        } else if (timer->job.is_assigned) {
            timer->job.attempt--;
            put_back(naive, timer, 0);
        }
    }
    memset(naive->news, 0, sizeof naive->news);
}

enum answer naive_create_clock(struct naive *naive, int clock, struct naive_clock settings)
{
    if (naive->clocks[clock].exists)
        return naive->clocks[clock].deleted ? BUSY : EXISTS;
    settings.exists = true;
    settings.frame = NONE;
    if (settings.lifetime != CONNECTION)
        settings.owner = NONE;
    naive->clocks[clock] = settings;
    return OK;
}

enum answer naive_check_clock(const struct naive *naive, int clock)
{
    if (clock < FIRST_OWN_CLOCK)
        return INVALID;
    return naive->clocks[clock].exists && !naive->clocks[clock].deleted ? OK : NOT_FOUND;
}

enum answer naive_begin_tick(struct naive *naive, int clock, int64_t whole, int64_t billionths,
                             int64_t frame)
{
    struct naive_clock *ticked = &naive->clocks[clock];
    if (frame != NONE && frame <= ticked->frame)
        return NO_CHANGE;
    ticked->frame = frame == NONE ? ticked->frame + 1 : frame;
    if (ticked->paused)
        return OK;
    ticked->ticking = true;
    add_scaled(ticked, whole, billionths);
    move_clock(naive, clock, ticked->exact_whole + (ticked->exact_billionths >= BILLION / 2));
    for (int name = 0; name < NAMES; name++)
        if (naive->timers[name].params.clock == clock)
            naive->timers[name].awaits_next_tick = false;
    return OK;
}
