/* Operations on many timers, and the work that no request waits for. */
#include <string.h>

#include "tests/model/naive/parts.h"

void naive_begin_sweep(struct naive *naive, int sweep, enum naive_action action, unsigned names)
{
    naive->sweeps[sweep] = (struct naive_sweep){.is_active = true, .action = action, .clock = NONE};
    for (int name = 0; name < NAMES; name++)
        if (names >> name & 1)
            naive->sweeps[sweep].ids[name] = naive->timers[name].id;
}

void naive_pause_group(struct naive *naive, int group, int lifetime, int owner)
{
    struct naive_group *paused = &naive->groups[group];
    if (paused->paused && paused->lifetime > lifetime)
        return;
    paused->holders = (paused->paused ? paused->holders : 0) | 1U << owner;
    paused->paused = true;
    paused->lifetime = lifetime;
}

void naive_begin_deleting_clock(struct naive *naive, int sweep, int clock)
{
    unsigned names = 0;
    for (int name = 0; name < NAMES; name++)
        names |= (unsigned)(naive->timers[name].params.clock == clock) << name;
    naive_begin_sweep(naive, sweep, CANCEL, names);
    naive->sweeps[sweep].clock = clock;
    naive->clocks[clock].deleted = true;
    naive->clocks[clock].owner = NONE;
}

static bool lags_its_group(const struct naive *naive, int name)
{
    return naive->timers[name].id &&
           naive->timers[name].group_paused != group_is_paused(naive, name);
}

static bool would_change(const struct naive *naive, const struct naive_sweep *sweep, int name)
{
    const struct naive_timer *timer = &naive->timers[name];
    if (!timer->id || timer->id != sweep->ids[name] ||
        (sweep->clock != NONE && timer->params.clock != sweep->clock))
        return false;
    if (sweep->action == FOLLOW_GROUP)
        return lags_its_group(naive, name);
    return sweep->action == CANCEL || timer->paused != (sweep->action == PAUSE);
}

static bool follow_group(struct naive *naive, int name)
{
    return set_flags(naive, name, naive->timers[name].paused, group_is_paused(naive, name), false);
}

bool naive_sweep(struct naive *naive, int sweep, int choice)
{
    struct naive_sweep *running = &naive->sweeps[sweep];
    if (choice >= NAMES || !would_change(naive, running, choice))
        return false;
    if (running->action == FOLLOW_GROUP)
        running->count += follow_group(naive, choice);
    else if (running->action == CANCEL)
        running->count += naive_cancel(naive, choice) == OK;
    else
        running->count += naive_pause(naive, choice, running->action == PAUSE, false) == OK;
    return true;
}

void naive_end_step(struct naive *naive)
{
    for (struct naive_timer *timer = naive->timers; timer < naive->timers + NAMES; timer++)
        timer->job.was_held |= timer->job.is_open && hold_of(naive, timer);
    for (struct naive_sweep *sweep = naive->sweeps; sweep < naive->sweeps + SWEEPS; sweep++)
        for (int name = 0; name < NAMES; name++)
            sweep->reached[name] |= !would_change(naive, sweep, name);
}

bool naive_end_sweep(struct naive *naive, int sweep)
{
    struct naive_sweep *ended = &naive->sweeps[sweep];
    ended->is_active = false;
    if (ended->clock != NONE)
        naive->clocks[ended->clock] = (struct naive_clock){0};
    return !memchr(ended->reached, false, sizeof ended->reached);
}

static void hand_to_closed(int *owner, int connection)
{
    if (*owner == connection)
        *owner += CONNECTIONS;
}

void naive_close(struct naive *naive, int connection)
{
    for (int name = 0; name < NAMES; name++) {
        if (naive->timers[name].id)
            hand_to_closed(&naive->timers[name].owner, connection);
        hand_to_closed(&naive->timers[name].job.worker, connection);
        hand_to_closed(&naive->withdrawn[name].job.worker, connection);
    }
    for (int clock = 0; clock < CLOCKS; clock++)
        hand_to_closed(&naive->clocks[clock].owner, connection);
    for (int group = 0; group < GROUPS; group++)
        naive->groups[group].holders &= ~(1U << connection);
    for (int queue = 0; queue < QUEUES; queue++) {
        naive->prefetch[connection + CONNECTIONS][queue] = naive->prefetch[connection][queue];
        naive->prefetch[connection][queue] = 0;
    }
    naive->congested[connection] = naive->has_confirmed[connection] = false;
    naive->silent[connection + CONNECTIONS] = naive->silent[connection];
    naive->silent[connection] = false;
}

static bool fire_by_itself(struct naive *naive, int clock)
{
    return clock < CLOCKS && !naive->clocks[clock].manual && naive_fire(naive, clock);
}

static bool end_retention(struct naive *naive, int name)
{
    if (!naive->timers[name].done || naive->timers[name].done_until > naive->clocks[BOOTTIME].now)
        return false;
    naive->timers[name] = (struct naive_timer){0};
    return true;
}

static bool cancel_if_owner_closed(struct naive *naive, int name)
{
    return is_closed(naive->timers[name].owner) && naive_cancel(naive, name) == OK;
}

static bool stop_closed_worker(struct naive *naive, int post)
{
    if (post >= CONNECTIONS * QUEUES)
        return false;
    int *prefetch = &naive->prefetch[CONNECTIONS + post / QUEUES][post % QUEUES];
    const bool was_taking = *prefetch > 0;
    *prefetch = 0;
    return was_taking;
}

static bool is_abandoned(const struct naive_clock *clock)
{
    return clock->exists && is_closed(clock->owner);
}

static bool delete_abandoned_clock(struct naive *naive, int clock)
{
    if (clock >= CLOCKS || !is_abandoned(&naive->clocks[clock]) || naive->clocks[clock].deleted)
        return false;
    naive->clocks[clock].deleted = true;
    return true;
}

static bool cancel_on_abandoned_clock(struct naive *naive, int name)
{
    const struct naive_clock *clock = &naive->clocks[naive->timers[name].params.clock];
    return is_abandoned(clock) && clock->deleted && naive_cancel(naive, name) == OK;
}

static bool release_group(struct naive *naive, int group)
{
    if (group >= GROUPS || !naive->groups[group].paused ||
        naive->groups[group].lifetime != CONNECTION || naive->groups[group].holders)
        return false;
    naive->groups[group] = (struct naive_group){.released = true};
    return true;
}

static bool follow_released_group(struct naive *naive, int name)
{
    if (group_of(name) == NONE || !naive->groups[group_of(name)].released ||
        !lags_its_group(naive, name))
        return false;
    follow_group(naive, name);
    return true;
}

bool naive_work(struct naive *naive, int choice)
{
    static bool (*const kinds[KINDS_OF_WORK - CONNECTIONS])(struct naive *, int) = {
        fire_by_itself,
        end_lease,
        lose_worker,
        end_retention,
        cancel_if_owner_closed,
        stop_closed_worker,
        delete_abandoned_clock,
        cancel_on_abandoned_clock,
        release_group,
        follow_released_group,
        end_grace,
        end_queue_pause,
        send_overdue,
    };
    const int kind = choice / NAMES;
    if (kind < CONNECTIONS)
        return assign(naive, choice % NAMES, kind);
    return kinds[kind - CONNECTIONS](naive, choice % NAMES);
}

bool naive_come_to_rest(struct naive *naive)
{
    bool is_sweeping = false;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        is_sweeping |= naive->sweeps[sweep].is_active;
    for (int group = 0; group < GROUPS; group++)
        naive->groups[group].released = false;
    for (int name = 0; name < NAMES; name++) {
        struct naive_job *job = &naive->timers[name].job;
        job->may_be_unnoticed &= job->not_before > naive->clocks[MONOTONIC].now;
        if (!is_sweeping && lags_its_group(naive, name))
            return false;
    }
    struct naive trial = *naive;
    /* A grace that a hold has put off is looked at only once a minute. */
    for (struct naive_timer *timer = trial.timers; timer < trial.timers + NAMES; timer++)
        timer->job.grace_left += timer->job.was_held && timer->job.grace_left <= 0 ? MINUTES : 0;
    for (int choice = 0; choice < WORK_CHOICES; choice++)
        if (naive_work(choice < CONNECTIONS * NAMES ? naive : &trial, choice))
            return false;
    for (int clock = FIRST_OWN_CLOCK; clock < CLOCKS; clock++)
        if (is_abandoned(&naive->clocks[clock]))
            naive->clocks[clock] = (struct naive_clock){0};
    return true;
}
